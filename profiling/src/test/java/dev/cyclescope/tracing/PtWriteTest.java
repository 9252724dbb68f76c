package dev.cyclescope.tracing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.internal.cpu.PtWriteCode;
import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;

@EnabledOnOs(architectures = "amd64")
class PtWriteTest {
    private final Path file = Scratch.folder().resolve("perf.data");

    private static List<String> disassemble(byte[] code) throws IOException {
        Path bytes = Files.write(Scratch.folder().resolve("code"), code);
        return Outcome.of(
                        "objdump",
                        "-D",
                        "-b",
                        "binary",
                        "-m",
                        "i386:x86-64",
                        "-M",
                        "intel",
                        "--no-show-raw-insn",
                        bytes)
                .output()
                .lines()
                .filter(line -> line.contains(":\t"))
                .map(line -> line.split("\t", 2)[1].strip().replaceAll(" +", " "))
                .toList();
    }

    @Test
    void theInstructionsDisassemble() throws IOException {
        assertThat(disassemble(PtWriteCode.ofLong())).containsExactly("ptwrite rdi", "ret");
        assertThat(disassemble(PtWriteCode.ofInt())).containsExactly("ptwrite edi", "ret");
    }

    @Test
    void usesTheInstructionOnlyOnAProcessorWithPt() {
        PtWrite.write(1L);
        PtWrite.write(1);

        assertThat(PtWrite.form())
                .isIn(
                        new CpuInfo(Kernel.real()).has("intel_pt")
                                ? Set.of(PtWrite.Form.INSTRUCTION, PtWrite.Form.NONE)
                                : Set.of(PtWrite.Form.NONE));
    }

    private static String function(String name, byte[] code) {
        return "void %s(long); __asm__(\"%s: .byte %s\");\n"
                .formatted(
                        name, name, HexFormat.ofDelimiter(",").withPrefix("0x").formatHex(code));
    }

    private static List<Long> valuesByPerf(Path recording) {
        return Pattern.compile("payload: (?:0x)?(\\p{XDigit}+)")
                .matcher(Outcome.of("perf", "script", "-i", recording, "--itrace=w")
                        .output())
                .results()
                .map(found -> Long.parseUnsignedLong(found.group(1), 16))
                .toList();
    }

    @Test
    void theInstructionsGiveTheirValuesBackUnderPtSynth() {
        var run = Synthesized.of(Programs.freestanding(function("wide", PtWriteCode.ofLong())
                + function("narrow", PtWriteCode.ofInt())
                + "static void run(void) { wide(-2); narrow(-3); }"));

        assertThat(Decoded.of(run.recording()).values())
                .containsExactly(-2L, 0xffff_fffdL)
                .isEqualTo(valuesByPerf(run.recording()));
    }

    /// pt-synth cannot see a jump to the next instruction, so the packets are made here.
    @Test
    void perfKnowsTheEmulatedForm() {
        long value = 0x8123_4567_89ab_cdefL;
        Path program = Programs.freestanding(
                function("emulated", PtWriteCode.emulated()) + "static void run(void) { emulated(" + value + "); }");
        Target command = Target.command(List.of(program.toString()));
        Tracer.start(new TraceOptions().with(TraceMechanism.STEP), command, file)
                .onEnd()
                .join();
        Decoded stepped = Decoded.of(file);
        assertThat(stepped.values()).containsExactly(value);

        var packets = new PtPackets().begin(stepped.branches().get(1).to(), 1000);
        for (int bit = 63; bit >= 0; bit--) {
            packets.outcome(((value >>> bit) & 1) != 0);
        }
        FakeAuxKernel kernel = FakeAuxKernel.skylake();
        try (var _ = kernel.trace(new TraceOptions(), command, file)) {
            Synthesized.of(program).start(kernel.buffer(0));
            kernel.buffer(0).write(packets.leave().toSegment());
        }

        assertThat(Decoded.of(file).values()).containsExactly(value).isEqualTo(valuesByPerf(file));
    }

    @Test
    void theEmulatedFormGivesItsValuesBackFromASteppedJvm() throws IOException {
        try (var jvm = new Looping("-Dcyclescope.ptwrite=emulate")) {
            assumeTrue(jvm.form != PtWrite.Form.INSTRUCTION, "this processor has the instruction");
            assertThat(jvm.form).isEqualTo(PtWrite.Form.EMULATED);
            var target = new Target(List.of(), List.of(jvm.tid), false, Set.of(), List.of());
            Tracer.start(new TraceOptions().maxBranches(600).leaveJvmsAlone(), target, file)
                    .onEnd()
                    .join();
        }

        List<Long> values = Decoded.of(file).values();
        int first = 0;
        while ((values.get(first) >>> 32) != 0 || values.get(first) == 0) {
            first++;
        }
        assertThat(values).hasSizeGreaterThan(20);
        for (int at = first, turn = -values.get(first).intValue(); at + 1 < values.size(); at += 2) {
            assertThat(values.get(at)).isEqualTo(Integer.toUnsignedLong(-turn));
            turn = (turn + 1) & 0xFF;
            assertThat(values.get(at + 1)).isEqualTo(turn * Looping.FACTOR);
        }
    }
}

package dev.cyclescope.internal.doctor;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.doctor.SelfTest;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.process.CannotRunException;
import dev.cyclescope.process.ScratchFolder;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.tracing.TraceMechanism;
import dev.cyclescope.tracing.TraceOptions;
import dev.cyclescope.tracing.Tracer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/// Traces a program that is one known loop, through the same [Tracer] and decoders that users have.
final class TraceTests {
    static final int TURNS = 1000;

    private static final long BASE = 0x400000;
    private static final int HEADER_BYTES = 64;
    private static final int SEGMENT_BYTES = 56;

    private TraceTests() {}

    static List<SelfTest> run() {
        return List.of(
                trace("Intel PT", new TraceOptions().with(TraceMechanism.PT), false),
                trace("PTWRITE", new TraceOptions().ptwrite(), true),
                trace("BTS", new TraceOptions().with(TraceMechanism.BTS), false),
                trace("stepping", new TraceOptions().with(TraceMechanism.STEP), false));
    }

    /// An x86-64 ELF file with one segment. Each turn takes a call, a return and, but for the last, a jump.
    static byte[] program(boolean writesValues) {
        byte[] code = new Packer()
                .bytes(hex("b9")) // mov ecx, TURNS
                .i32(TURNS)
                .bytes(hex("e8 0d 00 00 00 ff c9 75 f7")) // turn: call work; dec ecx; jnz turn
                .bytes(hex("b8 3c 00 00 00 31 ff 0f 05")) // exit(0)
                .bytes(hex(writesValues ? "f3 0f ae e1 c3" : "90 c3")) // work: ptwrite ecx, or nop; ret
                .toBytes();
        long size = HEADER_BYTES + SEGMENT_BYTES + (long) code.length;
        return new Packer()
                .bytes(hex("7f 45 4c 46 02 01 01 00 00 00 00 00 00 00 00 00 02 00 3e 00 01 00 00 00"))
                .i64(BASE + HEADER_BYTES + SEGMENT_BYTES, HEADER_BYTES, 0) // the entry, segments, no sections
                .i32(0, HEADER_BYTES | (SEGMENT_BYTES << 16), 1, 0)
                .i32(1, 5) // PT_LOAD, to read and execute
                .i64(0, BASE, BASE, size, size, 4096)
                .bytes(code)
                .toBytes();
    }

    private static byte[] hex(String bytes) {
        return HexFormat.ofDelimiter(" ").parseHex(bytes);
    }

    private static SelfTest trace(String name, TraceOptions options, boolean writesValues) {
        Optional<String> obstacle = Tracer.obstacle(options);
        if (obstacle.isPresent()) {
            return new SelfTest(name, SelfTest.Verdict.SKIPPED, obstacle.get());
        }
        try (var folder = new ScratchFolder()) {
            Path program = folder.path().resolve("loop");
            Files.write(program, program(writesValues)).toFile().setExecutable(true);
            return judge(name, totals(options, program, folder.path().resolve("perf.data")), writesValues);
        } catch (IOException | CannotRunException unusable) {
            return new SelfTest(
                    name,
                    SelfTest.Verdict.SKIPPED,
                    "no program can be run from the temporary folder: " + unusable.getMessage());
        } catch (CyclescopeException failure) {
            return new SelfTest(name, SelfTest.Verdict.FAILED, String.valueOf(failure.getMessage()));
        }
    }

    private static FlowTotals totals(TraceOptions options, Path program, Path recording) {
        try (var tracer =
                Tracer.start(options.leaveJvmsAlone(), Target.command(List.of(program.toString())), recording)) {
            tracer.command().orElseThrow().onExit().join();
        }
        try (var data = PerfData.open(recording)) {
            return Tracer.decode(data).branches(new FlowSink() {});
        }
    }

    static SelfTest judge(String name, FlowTotals totals, boolean writesValues) {
        long expected = writesValues ? TURNS : 3L * TURNS - 1;
        long found = writesValues ? totals.values() : totals.takenBranches();
        return new SelfTest(
                name,
                found == expected && totals.gaps().isEmpty() ? SelfTest.Verdict.PASSED : SelfTest.Verdict.FAILED,
                "traced " + found + " of " + expected + (writesValues ? " values" : " branches")
                        + (totals.gaps().isEmpty() ? "" : ", with gaps"));
    }
}

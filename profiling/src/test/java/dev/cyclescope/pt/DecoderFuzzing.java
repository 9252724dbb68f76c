package dev.cyclescope.pt;

import static dev.cyclescope.pt.Pt.pt;

import dev.cyclescope.flow.CodeImages;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.TraceReport;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.profile.ReportOptions;
import dev.cyclescope.symbols.SymbolOptions;
import dev.cyclescope.testing.Scratch;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/// Takes any bytes through every pass of the decoder, which must all agree on the totals.
public final class DecoderFuzzing {
    private static final int FUNCTION_BYTES = 16;
    private static final int CODE_BYTES = 4 * FUNCTION_BYTES;
    private static final int[] MODELS = {0, 0x3d, 0x5e, 0x55};
    private static final SymbolOptions NO_FILES =
            new SymbolOptions(Optional.of(Scratch.folder()), Optional.empty(), UnaryOperator.identity());

    /// 1000 call 1010; jne 1000; call rax; jmp 1020     1010 ptwrite; jne 1016+2; nop; nop; ret
    /// 1020 syscall; jmp rax; iretq; mov cr3, rax       1030 ret
    private static final byte[] CODE =
            Pt.hex("e80b000000 75f9 ffd0 eb15 9090909090  f30faee7 7502 9090 c3 90909090909090"
                    + "0f05 ffe0 48cf 0f22d8 90909090909090  c3" + "90".repeat(15));

    private DecoderFuzzing() {}

    private static Pt trace() {
        return pt().psb()
                .tsc(100)
                .tma(1, 2)
                .cbr(20)
                .mode(64)
                .fup(0x1000)
                .psbEnd()
                .cyc(9)
                .ptw(1, 4, true)
                .fup(0x1010)
                .tnt("111")
                .mtc(1)
                .ptw(2, 8, false)
                .tnt("010")
                .tip(0x1030)
                .tnt("1")
                .disable()
                .cyc(300)
                .enable(0x1022)
                .tip(0x1000)
                .transactionAborts()
                .fup(0x1010)
                .tip(0x1024)
                .tip(0x1000)
                .overflow()
                .fup(0x1005)
                .tnt("0")
                .sync(0x1007, 900)
                .tip(0x1018)
                .tip(0x1009)
                .stopAt(0x1020);
    }

    /// For [#raw]: a processor, the code, and packets.
    public static List<byte[]> rawSeeds() {
        return List.of(new Packer()
                .bytes(new byte[1])
                .bytes(CODE)
                .bytes(trace().bytes())
                .toBytes());
    }

    public static List<byte[]> recordingSeeds() {
        byte[] trace = trace().bytes();
        return List.of(
                new PtRecording(false, "filter 0x0/0x20@/a")
                        .cpuId("GenuineIntel,6,94,3")
                        .map(1, 0, Path.of("/a"))
                        .arrives(1, 0, 0)
                        .arrives(2, 1, 0)
                        .leaves(1, 0, 150)
                        .arrives(3, 0, 160)
                        .truncated(1, 80)
                        .piece(0, 0, trace)
                        .piece(1, 0, trace)
                        .piece(0, trace.length, trace)
                        .bytes(),
                new PtRecording(true, "")
                        .piece(0, 0, trace)
                        .piece(0, 0, trace)
                        .sample(1, 5, trace)
                        .sample(1, 9, trace)
                        .bytes());
    }

    public static void raw(byte[] input) {
        if (input.length > CODE_BYTES) {
            var config = new PtConfig(6, MODELS[input[0] & 3], (input[0] >> 2) & 15, 30, 2, input[0] < 0 ? 0 : 20);
            CodeSpace code = functions(Arrays.copyOfRange(input, 1, 1 + CODE_BYTES));
            decode(PtDecoder.ofRaw(MemorySegment.ofArray(input).asSlice(1 + CODE_BYTES), code, config));
        }
    }

    public static void recording(byte[] input) {
        try (var data = PerfData.of("input", MemorySegment.ofArray(input))) {
            decode(PtDecoder.of(data, NO_FILES, functions(CODE)));
        }
    }

    private static CodeSpace functions(byte[] code) {
        var images = new CodeImages();
        for (int start = 0; start < code.length; start += FUNCTION_BYTES) {
            images.addMemory(Pt.START + start, MemorySegment.ofArray(code).asSlice(start, FUNCTION_BYTES), "f" + start);
        }
        return images.build(NO_FILES);
    }

    private static void decode(PtDecoder shared) {
        PtDecoder decoder = shared.withThreads(1);
        for (int buffer = 0; buffer < decoder.bufferCount(); buffer++) {
            for (Packets packets = decoder.packets(buffer).tracking(); packets.next(); ) {
                packets.describe();
            }
        }
        FlowTotals branches = decoder.branches(new FlowSink() {});
        FlowTotals counted = decoder.countBlocks().totals();
        var report = new TraceReport(decoder, ReportOptions.DEFAULT);
        report.values().intervals();
        FlowTotals functions = decoder.countFunctions().orElseThrow().totals();
        requireEqual(decoder.blocks(new FlowSink() {}), branches);
        requireEqual(counts(counted), counts(branches));
        requireEqual(counts(functions), counts(report.totals()));
        // These two cut blocks where functions end, and so can give up at another instruction before a gap.
        if (!branches.gaps().containsKey(FlowEvent.Cause.MISMATCH)) {
            requireEqual(functions.takenBranches(), branches.takenBranches());
        }
    }

    private static List<Object> counts(FlowTotals totals) {
        return List.of(totals.instructions(), totals.takenBranches(), totals.values(), totals.gaps());
    }

    private static void requireEqual(Object one, Object other) {
        if (!one.equals(other)) {
            throw new AssertionError(one + " differs from " + other);
        }
    }
}

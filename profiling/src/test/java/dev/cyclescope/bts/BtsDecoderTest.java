package dev.cyclescope.bts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.CallSink;
import dev.cyclescope.flow.Callee;
import dev.cyclescope.flow.CodeImages;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleLayout;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.PerfDataWriter;
import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.symbols.SymbolOptions;
import dev.cyclescope.testing.Scratch;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/// Recordings laid out as `perf record --per-thread -e intel_bts//` leaves them: without times, and copied as
/// they are.
class BtsDecoderTest {
    private static final long KERNEL = 0xffff_ffff_8100_0000L;
    private static final long PREDICTED = 1 << 4;

    /// 1000: nop; 1001: jz 1000; 1003: syscall; 1005: nop; 1006: call 100d; 100b: jmp 1000; 100d: nop; 100e: ret
    private static final String USER_CODE = "90 74 fd 0f 05 90 e8 02 00 00 00 eb f3 90 c3";
    /// nop; sysret; iret
    private static final String KERNEL_CODE = "90 48 0f 07 48 cf";

    private final List<String> seen = new ArrayList<>();
    private boolean userOnly = true;
    private boolean snapshots;

    private static MemorySegment code(String hex) {
        return MemorySegment.ofArray(HexFormat.ofDelimiter(" ").parseHex(hex));
    }

    private static long[] branches(long... pairs) {
        return LongStream.range(0, pairs.length / 2)
                .flatMap(i -> LongStream.of(pairs[2 * (int) i], pairs[2 * (int) i + 1], PREDICTED))
                .toArray();
    }

    private long decode(long[]... pieces) {
        Path file = Scratch.folder().resolve("perf.data");
        var attr = new EventAttr(7, 0)
                .userOnly(userOnly)
                .set(EventAttr.Field.SAMPLE_TYPE, SampleLayout.IP | SampleLayout.TID | SampleLayout.IDENTIFIER);
        try (var writer = PerfDataWriter.create(file, List.of(new RecordedEvent("intel_bts//", attr.toBytes(), 1)))) {
            writer.write(new Packer()
                    .i64(AuxTraceInfo.INTEL_BTS, 7, 0, 0, 0, 0, snapshots ? 1 : 0)
                    .toRecord(RecordType.AUXTRACE_INFO, 0));
            for (long[] piece : pieces) {
                writer.write(new Packer()
                        .i64(8L * piece.length, 0, 0)
                        .i32(0, 42, -1, 0)
                        .toRecord(RecordType.AUXTRACE, 0));
                writer.write(new Packer().i64(piece).toBytes());
            }
        }
        try (var data = PerfData.open(file)) {
            var images = new CodeImages()
                    .addMemory(0x1000, code(USER_CODE), "user")
                    .addMemory(KERNEL, code(KERNEL_CODE), "kernel");
            var decoder = BtsDecoder.of(data, SymbolOptions.DEFAULT, images.build(SymbolOptions.DEFAULT));
            long instructions = decoder.branches(new FlowSink() {
                        @Override
                        public void branch(BranchKind kind, long from, long to, long instructions, long time) {
                            seen.add("%s %x %x".formatted(kind, from & 0xffff, to & 0xffff));
                        }

                        @Override
                        public void event(FlowEvent event, long instructions, long time) {
                            seen.add(
                                    event instanceof FlowEvent.Gap gap
                                            ? gap.cause().name()
                                            : "value");
                        }
                    })
                    .instructions();
            int[] depth = {0};
            decoder.calls(_ -> new CallSink() {
                @Override
                public void enter(Callee callee, boolean called, long time) {
                    depth[0]++;
                }

                @Override
                public void exit(Callee callee, long time) {
                    depth[0]--;
                }
            });
            assertThat(depth[0]).isZero();
            assertThat(decoder.blocks(new FlowSink() {}).instructions()).isEqualTo(instructions);
            return instructions;
        }
    }

    @Test
    void aTraceOfUserModeShowsOnlyTheReturnsFromTheKernel() {
        long instructions = decode(branches(
                KERNEL + 4,
                0x1000,
                0x1001,
                0x1000,
                KERNEL + 4,
                0x1001,
                KERNEL + 1,
                0x1005,
                0x1006,
                0x100d,
                KERNEL + 4,
                0x100b));

        assertThat(seen)
                .containsExactly(
                        "BEGIN 0 1000",
                        "CONDITIONAL 1001 1000",
                        "SYSCALL 1003 0",
                        "END 0 0",
                        "BEGIN 0 1005",
                        "CALL 1006 100d",
                        "END 0 0",
                        "BEGIN 0 100b");
        assertThat(instructions).isEqualTo(7);
    }

    @Test
    void aTraceWithTheKernelShowsSystemCallsAndInterrupts() {
        userOnly = false;

        long instructions = decode(
                branches(0x1003, KERNEL, KERNEL + 1, 0x1005, 0x1006, KERNEL + 4, KERNEL + 4, 0x1006, 0x1006, 0x100d));

        assertThat(seen)
                .containsExactly(
                        "BEGIN 0 1003",
                        "SYSCALL 1003 0",
                        "FAR_RETURN 1 1005",
                        "INTERRUPT 1006 4",
                        "FAR_RETURN 4 1006",
                        "CALL 1006 100d");
        assertThat(instructions).isEqualTo(6);
    }

    @Test
    void findsTheRecordsAgainAfterTheEndOfTheArea() {
        for (int zeros : new int[] {1, 2, 4, 5}) {
            seen.clear();
            decode(LongStream.concat(
                            LongStream.concat(LongStream.of(branches(0x1006, 0x100d)), LongStream.of(new long[zeros])),
                            LongStream.of(branches(0x7f00_0000_0000L, 0x7f00_0000_0010L, 0x100b, 0x1000)))
                    .toArray());

            assertThat(seen)
                    .containsExactly(
                            "BEGIN 0 1006",
                            "CALL 1006 100d",
                            "MISMATCH",
                            "BEGIN 0 0",
                            "MISSING_CODE",
                            "BEGIN 0 0",
                            "INDIRECT_JUMP 0 10",
                            "JUMP 100b 1000");
        }
    }

    @Test
    void leavesOutWhatSnapshotsRepeat() {
        snapshots = true;

        decode(
                branches(0x1006, 0x100d, 0x100e, 0x100b),
                branches(0x100e, 0x100b, 0x100b, 0x1000),
                branches(0x100e, 0x100b));

        assertThat(seen)
                .containsExactly(
                        "BEGIN 0 1006",
                        "CALL 1006 100d",
                        "RETURN 100e 100b",
                        "JUMP 100b 1000",
                        "NOT_RECORDED",
                        "BEGIN 0 100e",
                        "RETURN 100e 100b");
    }

    @Test
    void anyRecordsGiveBranchesAndGapsAndNoFailure() {
        var random = new Random(1);
        for (int round = 0; round < 100; round++) {
            userOnly = random.nextBoolean();
            snapshots = random.nextBoolean();
            long[] bases = {0, 0x1000, 0x1000, 0x1000, KERNEL, BtsRecords.NOT_RUN | BtsRecords.LOST, random.nextLong()};
            long[] words = LongStream.range(0, 300)
                    .map(_ -> bases[random.nextInt(bases.length)] + random.nextInt(2) * random.nextLong(18))
                    .toArray();

            decode(words, words);
        }

        assertThat(seen).contains("MISMATCH", "MISSING_CODE", "BEGIN 0 1000");
    }
}

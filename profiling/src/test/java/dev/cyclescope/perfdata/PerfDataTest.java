package dev.cyclescope.perfdata;

import static dev.cyclescope.perfdata.MadeUp.PID;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleFormat;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PerfDataTest {
    private static List<Long> addresses(Records record) {
        var addresses = new ArrayList<Long>();
        while (record.next()) {
            if (record.isSample()) {
                addresses.add(record.sample().ip());
            }
        }
        return addresses;
    }

    @Test
    void readsEveryFieldWherePerfDoes() {
        SampleField[] fields = Arrays.stream(SampleField.values())
                .filter(field -> field != SampleField.IDENTIFIER && field != SampleField.WEIGHT)
                .toArray(SampleField[]::new);
        var rest = new Packer()
                .i64(0xadd, 7, 7, 3, 555) // address, id, stream id, CPU, period
                .i64(1, 90, 80, 1234, 7) // a group of one, with its times
                .i64(3, Sample.CONTEXT_USER, 0x1010, 0x1110)
                .i32(4, 0x44332211)
                .i64(1, 5, 0xf0, 0x70, 1) // a branch after the hardware's index
                .i64(2, 0xa0, 0xb0) // the user's registers
                .i64(16, 0x51, 0x52, 8) // the stack, half used
                .i64(0x0009_0000_012cL, 0x142, 0) // weights, data source, transaction
                .i64(2, 0xa1) // the interrupt's registers
                .i64(0x9a, 1, 4096, 2 << 20) // physical address, cgroup, page sizes
                .i64(8, 0xa5a5);
        Path file = new MadeUp(
                        attr -> attr.set(EventAttr.Field.READ_FORMAT, 15)
                                .set(EventAttr.Field.BRANCH_SAMPLE_TYPE, 8 | SampleFormat.BRANCH_HW_INDEX)
                                .set(EventAttr.Field.SAMPLE_REGS_USER, 3)
                                .set(EventAttr.Field.SAMPLE_REGS_INTR, 1),
                        fields)
                .sample(9, 0x1010, MemorySegment.ofArray(rest.toBytes()).toArray(JAVA_LONG_UNALIGNED))
                .finish();
        assertThat(Outcome.of("perf", "report", "-D", "-i", file).output())
                .contains("period: 555 addr: 0xadd", "weight: 300,0x9", "data_src: 0x142", "phys_addr: 0x9a")
                .contains("data page size: 4K", "code page size: 2M", "value 00000000000004d2");
        try (var data = PerfData.open(file)) {
            Records record = data.records();
            while (record.next() && !record.isSample()) {}
            Sample sample = record.sample();
            long[] chain = new long[Sample.LONGEST_CALL_CHAIN];
            assertThat(List.of(record.pid(), record.tid(), record.cpu())).containsExactly(PID, 9, 3);
            assertThat(Arrays.copyOf(chain, sample.callChain(chain))).containsExactly(-512, 0x1010, 0x1110);
            assertThat(new long[] {sample.readValue(0), sample.readTimeEnabled(), sample.readTimeRunning()})
                    .containsExactly(1234, 90, 80);
            assertThat(sample.raw().toArray(JAVA_BYTE)).containsExactly(0x11, 0x22, 0x33, 0x44);
            assertThat(new long[] {sample.branchFrom(0), sample.branchTo(0), sample.branchFlags(0)})
                    .containsExactly(0xf0, 0x70, 1);
            assertThat(sample.registers(SampleField.REGS_USER).toArray(JAVA_LONG_UNALIGNED))
                    .containsExactly(0xa0, 0xb0);
            assertThat(sample.registers(SampleField.REGS_INTR).toArray(JAVA_LONG_UNALIGNED))
                    .containsExactly(0xa1);
            assertThat(sample.userStack().toArray(JAVA_LONG_UNALIGNED)).containsExactly(0x51);
            assertThat(sample.aux().toArray(JAVA_LONG_UNALIGNED)).containsExactly(0xa5a5);
            assertThat(new long[] {sample.period(), sample.weight()}).containsExactly(555, 300);
            assertThat(List.of(
                            SampleField.ADDR, SampleField.DATA_SRC, SampleField.PHYS_ADDR, SampleField.CODE_PAGE_SIZE))
                    .map(sample::get)
                    .containsExactly(0xaddL, 0x142L, 0x9aL, 2L << 20);
        }
    }

    @Test
    void aRecordingCutAnywhereGivesItsWholeRecordsAndSaysSo() throws IOException {
        var made = new MadeUp().process("cut", "f");
        LongStream.range(0, 5).forEach(i -> made.sample(PID, i));
        byte[] whole = Files.readAllBytes(made.finish());
        var header = MemorySegment.ofArray(whole);
        long firstSample = header.get(JAVA_LONG_UNALIGNED, 40) + header.get(JAVA_LONG_UNALIGNED, 48) - 5 * 32;
        for (int length = 0; length < whole.length; length++) {
            MemorySegment part = MemorySegment.ofArray(whole).asSlice(0, length);
            if (length < header.get(JAVA_LONG_UNALIGNED, 40)) {
                assertThatThrownBy(() -> PerfData.of("x", part)).isInstanceOf(PerfDataException.class);
                continue;
            }
            try (var data = PerfData.of("x", part)) {
                assertThat(data.warnings())
                        .as("at %d", length)
                        .singleElement()
                        .asString()
                        .startsWith("x was cut short");
                assertThat(addresses(data.records()))
                        .isEqualTo(LongStream.range(0, Math.clamp((length - firstSample) / 32, 0, 5))
                                .boxed()
                                .toList());
            }
        }
    }

    @Test
    void aCutAfterATraceHeaderOfNoSizeIsStillACut() throws IOException {
        var made = new MadeUp().sample(PID, 5);
        made.writer().write(new Packer().i32(RecordType.AUXTRACE, 0).i64(0).toBytes());
        var whole = MemorySegment.ofArray(Files.readAllBytes(made.finish()));
        long end = whole.get(JAVA_LONG_UNALIGNED, 40) + whole.get(JAVA_LONG_UNALIGNED, 48);
        try (var data = PerfData.of("x", whole.asSlice(0, end - 1))) {
            assertThat(data.cutShort()).isPresent();
            assertThat(addresses(data.records())).containsExactly(5L);
        }
    }

    @Test
    void aFileThatIsStillBeingWrittenCanBeRead() {
        Path file = Scratch.folder().resolve("open.data");
        try (var source = new MadeUp().sample(PID, 0x10).open();
                var writer = PerfDataWriter.create(file, source.events())) {
            for (Records record = source.records(); record.next(); ) {
                writer.write(record.bytes());
            }
            writer.endRound();
            try (var data = PerfData.open(file)) {
                assertThat(data.cutShort()).contains("the recorder did not finish it");
                assertThat(data.events().getFirst().name()).isEqualTo("cycles");
                assertThat(addresses(data.records())).containsExactly(0x10L);
            }
            assertThat(Outcome.of("perf", "script", "-F", "ip", "-i", file)
                            .output()
                            .strip())
                    .isEqualTo("10");
        }
    }

    @Test
    void timeOrderIsAStableSortOfTheStoredOrder() {
        var random = new Random(4);
        long[] times = random.longs(3000, 1, 400).toArray();
        var made = new MadeUp();
        for (int i = 0; i < times.length; i++) {
            made.at(times[i]).sample(PID, i);
        }
        try (var data = made.open()) {
            assertThat(addresses(data.recordsByTime())).isEqualTo(byTime(times));
        }
    }

    /// Each call chain holds what looks like samples, to mislead the threads that guess where records begin.
    @Test
    void threadsFindWhatOneWalkDoes() throws IOException {
        var random = new Random(5);
        var made = new MadeUp(SampleField.CALLCHAIN);
        long[] times = new long[6000];
        for (int i = 0; i < times.length; i++) {
            long[] chain = new long[1 + 5 * random.nextInt(i % 2000 < 1000 ? 3 : 60)];
            Arrays.setAll(chain, at -> at == 0 ? chain.length - 1 : at % 5 == 1 ? (40L << 48) | RecordType.SAMPLE : 0);
            times[i] = 10_000L + i + (i / 300 % 2 == 0 ? 0 : -290);
            made.at(times[i]).sample(PID, i, chain);
            if (i % 1500 == 0) {
                made.add(new SideBand.Lost(1)).writer().endRound();
            }
        }
        var file = MemorySegment.ofArray(Files.readAllBytes(made.finish()));
        for (int threads = 1; threads < 12; threads++) {
            var header = new Header("x", file);
            Stretch all = new Index("x", header, header.records, threads).all;
            assertThat(new long[] {all.samples, all.losses.lost(), all.sideBand.count, all.end})
                    .containsExactly(times.length, 4, 4, header.records.byteSize());
            List<TimeOrder.Span> parts = TimeOrder.split(all, 100_000L * threads);
            assertThat(parts).hasSizeGreaterThan(1);
            assertThat(parts.stream()
                            .flatMap(part -> addresses(new Records(
                                            "x",
                                            header.records,
                                            header.events,
                                            DeferredChains.UNUSED,
                                            new TimeOrder(header.records, all, part)))
                                    .stream()))
                    .isEqualTo(byTime(times));
        }
    }

    private static List<Long> byTime(long[] times) {
        return LongStream.range(0, times.length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> times[i.intValue()]))
                .toList();
    }

    @Test
    void theCursorAllocatesNothingForARecord() {
        try (var data =
                new MadeUp(SampleField.CALLCHAIN).stack(100_000, 1, 2, 3).open()) {
            var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long[] chain = new long[Sample.LONGEST_CALL_CHAIN];
            long sum = 0;
            long allocated = 0;
            // The first pass links the method handles.
            for (Records record : List.of(data.records(), data.records(), data.recordsByTime())) {
                long before = threads.getCurrentThreadAllocatedBytes();
                while (record.next()) {
                    sum += record.isSample()
                            ? record.sample().callChain(chain) + record.sample().ip()
                            : 0;
                }
                allocated = sum > 700_000 ? allocated + threads.getCurrentThreadAllocatedBytes() - before : 0;
            }
            assertThat(sum).isEqualTo(2_100_000);
            assertThat(allocated).isLessThan(200_000);
        }
    }

    @Test
    void shortAndLongRecordsAreReadWhole() {
        var random = new Random(3);
        var made = new MadeUp(SampleField.CALLCHAIN, SampleField.DATA_SRC);
        int[] lengths =
                random.ints(500, 0, 13).map(bits -> random.nextInt(1 << bits)).toArray();
        for (int length : lengths) {
            // The chain's length, its entries, and the data source after them.
            made.sample(
                    1, length, LongStream.rangeClosed(length, 2L * length + 1).toArray());
        }
        try (var data = made.open()) {
            long[] chain = new long[Sample.LONGEST_CALL_CHAIN];
            for (Records record : List.of(data.records(), data.recordsByTime())) {
                var seen = IntStream.builder();
                while (record.next()) {
                    if (record.isSample()) {
                        int length = record.sample().callChain(chain);
                        seen.add(length);
                        assertThat(Arrays.copyOf(chain, length))
                                .isEqualTo(LongStream.rangeClosed(length + 1L, 2L * length)
                                        .toArray());
                        assertThat(record.sample().get(SampleField.DATA_SRC)).isEqualTo(2L * length + 1);
                    }
                }
                assertThat(seen.build().toArray()).isEqualTo(lengths);
            }
        }
    }

    /// The bulk is a piece of trace, which is a hole in the file.
    @Test
    void readsRecordsBeyondFourGigabytes() throws IOException {
        long hole = 5L << 30;
        Path file = Scratch.folder().resolve("large.data");
        try (var small =
                        new MadeUp().at(20).sample(PID, 2).at(10).sample(PID, 1).open();
                var out = new RandomAccessFile(file.toFile(), "rw")) {
            out.write(new Packer().i64(Header.MAGIC, 16).toBytes());
            out.write(new Packer().bytes(small.events().getFirst().attr()).toRecord(RecordType.HEADER_ATTR, 0));
            for (Records record = small.records(); record.next(); ) {
                if (record.isSample()) {
                    out.write(new Packer().i64(hole, 0, 0, 0, 0).toRecord(RecordType.AUXTRACE, 0));
                    out.seek(out.getFilePointer() + hole);
                    out.write(record.bytes().toArray(JAVA_BYTE));
                }
            }
        }
        try (var data = PerfData.open(file)) {
            assertThat(addresses(data.recordsByTime())).containsExactly(1L, 2L);
            assertThat(data.split(4).stream().flatMap(part -> addresses(part.get()).stream()))
                    .containsExactly(2L, 1L);
            assertThat(data.warnings()).isEmpty();
        }
    }

    @Test
    void namesWhatIsWrongWithAFile() throws IOException {
        assertThatThrownBy(() -> PerfData.open(Scratch.file("a", ""))).hasMessageEndingWith("a is empty");
        assertThatThrownBy(() -> PerfData.open(Scratch.file("a", "main;work 12\n")))
                .hasMessageEndingWith("is not a perf.data recording");
        assertThatThrownBy(() -> PerfData.open(Scratch.folder())).hasMessageContaining("it is a folder");
        assertThatThrownBy(() -> PerfData.open(Scratch.folder().resolve("a"))).hasMessageContaining("no such file");
        var made = new MadeUp();
        made.writer().write(new byte[16]);
        assertThatThrownBy(made::open).hasMessageContaining("is damaged: there is no valid record at");
        try (var data =
                new MadeUp(SampleField.CALLCHAIN).sample(PID, 1, 1L << 60).open()) {
            Records record = data.records();
            while (record.next() && !record.isSample()) {}
            assertThatThrownBy(() -> record.sample().callChain(new long[1]))
                    .hasMessageContaining("too few for what it holds");
        }
    }

    @Test
    void aNewRecordingIsPrivateAndKeepsTheOldOne() throws IOException {
        Path file = Scratch.file("perf.data", "old");
        try (var source = new MadeUp().open()) {
            PerfDataWriter.create(file, source.events()).close();
        }
        assertThat(file.resolveSibling("perf.data.old")).hasContent("old");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }
}

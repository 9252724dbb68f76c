package dev.cyclescope.perfdata;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.testing.Scratch;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/// A recording that a test describes. Each record comes a microsecond after the one before.
public final class MadeUp {
    public static final int PID = 4_000_001;

    private final Path file = Scratch.folder().resolve("perf.data");
    private final PerfDataWriter writer;
    private long time = 1_000_000_000;

    /// Samples have an address, a thread, a time, and the given fields.
    public MadeUp(SampleField... fields) {
        this(UnaryOperator.identity(), fields);
    }

    public MadeUp(UnaryOperator<EventAttr> change, SampleField... fields) {
        long type = SampleField.IP.mask() | SampleField.TID.mask() | SampleField.TIME.mask();
        for (SampleField field : fields) {
            type |= field.mask();
        }
        var attr = new EventAttr(EventAttr.TYPE_HARDWARE, 0)
                .set(EventAttr.Field.SAMPLE_TYPE, type)
                .set(EventAttr.Field.SAMPLE_PERIOD, 1000)
                .set(EventAttr.Flag.SAMPLE_ID_ALL, true);
        writer = PerfDataWriter.create(
                file, List.of(new RecordedEvent("cycles", change.apply(attr).toBytes(), 7)));
        writer.text(Feature.ARCH, "x86_64");
    }

    public PerfDataWriter writer() {
        return writer;
    }

    /// Sets the time of the next record.
    public MadeUp at(long nanos) {
        time = nanos - 1000;
        return this;
    }

    public MadeUp add(SideBand content) {
        writer.write(content, time += 1000);
        return this;
    }

    public MadeUp map(long start, long length, String path) {
        return add(new SideBand.Mmap(PID, PID, start, length, 0, true, "", path));
    }

    /// A process with these functions, 0x100 bytes each, from 0x1000 on.
    public MadeUp process(String comm, String... functions) {
        var names = new StringBuilder();
        for (int i = 0; i < functions.length; i++) {
            names.append("%x 100 %s\n".formatted(0x1000 + 0x100 * i, functions[i]));
        }
        return add(new SideBand.Comm(PID, PID, comm, true))
                .map(0x1000, 0x10000, "//anon")
                .names(0, names.toString());
    }

    public MadeUp names(long since, String perfMap) {
        writer.jitNames(new JitNames(PID, since, MemorySegment.ofArray(perfMap.getBytes(UTF_8))));
        return this;
    }

    /// @param rest the words of the other fields, in the order that they are stored
    public MadeUp sample(int tid, long ip, long... rest) {
        writer.write(
                new Packer().i64(ip).i32(PID, tid).i64(time += 1000).i64(rest).toRecord(RecordType.SAMPLE, 2));
        return this;
    }

    /// For samples with call chains: the addresses, outermost first.
    public MadeUp stack(int times, long... addresses) {
        long[] chain = new long[addresses.length + 2];
        chain[0] = addresses.length + 1L;
        chain[1] = Sample.CONTEXT_USER;
        for (int i = 0; i < addresses.length; i++) {
            chain[chain.length - 1 - i] = addresses[i];
        }
        for (int i = 0; i < times; i++) {
            sample(PID, chain[2], chain);
        }
        return this;
    }

    public Path finish() {
        writer.close();
        return file;
    }

    public PerfData open() {
        return PerfData.open(finish());
    }
}

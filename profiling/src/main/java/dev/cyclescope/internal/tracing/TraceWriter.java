package dev.cyclescope.internal.tracing;

import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.sampling.MachineFeatures;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.Feature;
import dev.cyclescope.perfdata.PerfDataWriter;
import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.TimeConversion;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongConsumer;

/// A perf.data file that holds a trace.
public final class TraceWriter implements AutoCloseable {
    /// One CPU's or one thread's trace. The id that does not apply is -1.
    public record Stream(int index, int tid, int cpu) {}

    private static final long STEP_BYTES = 1 << 20;

    public final PerfDataWriter writer;

    /// Without an index, perf stops reading a stream the first time that it runs dry.
    private final Packer index = new Packer();

    private boolean holdsBranchRecords;
    private long traceBytes;

    public TraceWriter(Path path, List<RecordedEvent> events) {
        writer = PerfDataWriter.create(path, events);
    }

    public void describe(AuxTraceInfo info, TimeConversion clock) {
        holdsBranchRecords = info.type() == AuxTraceInfo.INTEL_BTS;
        writer.write(new Packer()
                .i64(clock.shift(), clock.multiplier(), clock.zero())
                .toRecord(RecordType.TIME_CONV, 0));
        var words = new Packer().i64(info.type());
        info.words().forEach(words::i64);
        writer.write(words.toRecord(RecordType.AUXTRACE_INFO, 0));
    }

    /// @param offset the place of its first byte in all that the stream has had
    /// @param reference the TSC now
    public void piece(Stream stream, long offset, long reference, List<MemorySegment> parts) {
        piece(stream, offset, reference, parts, _ -> {});
    }

    /// @param copied is told now and then up to which offset the parts are no longer needed
    public void piece(Stream stream, long offset, long reference, List<MemorySegment> parts, LongConsumer copied) {
        long bytes = parts.stream().mapToLong(MemorySegment::byteSize).sum();
        if (bytes == 0) {
            return;
        }
        // perf leaves out the last branch record of each piece, so that is an empty one.
        int padding = holdsBranchRecords ? BtsRecords.BYTES : (int) (-bytes & 7);
        byte[] header = new Packer()
                .i64(bytes + padding, offset, reference)
                .i32(stream.index, stream.tid, stream.cpu, 0)
                .toRecord(RecordType.AUXTRACE, 0);
        index.i64(writer.fileOffset(), header.length);
        writer.write(header);
        long position = offset;
        for (MemorySegment part : parts) {
            for (long at = 0; at < part.byteSize(); at += STEP_BYTES) {
                long step = Math.min(STEP_BYTES, part.byteSize() - at);
                writer.write(part.asSlice(at, step));
                position += step;
                copied.accept(position);
            }
        }
        writer.write(new byte[padding]);
        traceBytes += bytes;
    }

    public long traceBytes() {
        return traceBytes;
    }

    /// Adds what a reader needs to know of the machine and of the code.
    public void finish(Kernel kernel, CodeLog code) {
        MachineFeatures.write(kernel, List.of(), writer);
        if (index.size() > 0) {
            int entries = index.size() / (2 * Long.BYTES);
            writer.feature(
                    Feature.AUXTRACE,
                    new Packer().i64(entries).bytes(index.toBytes()).toBytes());
        }
        byte[] saved = code.toBytes();
        if (saved.length > 0) {
            writer.feature(Feature.SAVED_CODE, saved);
        }
    }

    @Override
    public void close() {
        writer.close();
    }
}

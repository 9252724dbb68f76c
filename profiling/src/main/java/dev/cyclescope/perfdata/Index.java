package dev.cyclescope.perfdata;

import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.records.RecordCursor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/// What one walk over the records learns: where they end, where time steps back, and all that is not a sample.
///
/// After it, every record before [#end] is known to be whole.
final class Index {
    private static final long PART_BYTES = 1 << 20;

    final List<AuxBuffer> auxBuffers = new ArrayList<>();
    /// The stretches in which time never falls.
    final Places runs = new Places();
    /// The kernel's records other than samples.
    final Places sideBand = new Places();
    /// Where a record begins, about every megabyte.
    final LongArrayList boundaries = new LongArrayList();

    Losses losses = Losses.NONE;

    @Nullable
    AuxTraceInfo auxTraceInfo;

    @Nullable
    TimeConversion timeConversion;

    long samples;
    long end;
    /// The walk stops at the first compressed record.
    boolean compressed;

    /// Offsets of records, each with its time.
    static final class Places {
        long[] offsets = new long[64];
        long[] times = new long[64];
        int count;

        void add(long offset, long time) {
            if (count == offsets.length) {
                offsets = Arrays.copyOf(offsets, 2 * count);
                times = Arrays.copyOf(times, 2 * count);
            }
            offsets[count] = offset;
            times[count++] = time;
        }
    }

    private final String source;
    private final Header header;
    private final MemorySegment data;
    private final Records record;
    private long time;
    private long fetched;

    Index(String source, Header header, MemorySegment data) {
        this.source = source;
        this.header = header;
        this.data = data;
        this.record = new Records(source, data, header.events, _ -> Records.Route.END);
        runs.add(0, 0);
        do {
            boundaries.addLong(end);
        } while (walkTo(end + PART_BYTES));
    }

    private boolean walkTo(long limit) {
        while (end < limit) {
            fetched = record.prefetch(end, fetched, data.byteSize());
            long extent = wholeExtent(record, end, data.byteSize());
            if (extent == 0) {
                return stop();
            }
            record.identify();
            long now = timeOr(record, time);
            if (now < time) {
                runs.add(end, now);
            }
            time = now;
            if (record.isSample()) {
                samples++;
            } else if (!note()) {
                return false;
            }
            end += extent;
        }
        return true;
    }

    /// A record without a time stays with the one before it.
    static long timeOr(Records record, long previous) {
        long time = record.time();
        return time < 0 ? previous : time;
    }

    /// Moves the cursor to `position`, and returns the record's extent; 0 if no whole record is there.
    static long wholeExtent(Records record, long position, long limit) {
        long left = limit - position;
        if (left < RecordCursor.HEADER_BYTES) {
            return 0;
        }
        record.readHeader(position);
        long extent = record.sizeBytes() > left ? 0 : record.extent();
        return extent < RecordCursor.HEADER_BYTES || extent > left ? 0 : extent;
    }

    private boolean stop() {
        long left = data.byteSize() - end;
        if (left > 0 && header.bounded) {
            throw new PerfDataException(
                    "%s is damaged: there is no valid record at 0x%x, with %d bytes left".formatted(source, end, left));
        }
        if (left > 0 && header.cut.isEmpty()) {
            header.cut = "its last " + left + " bytes are not a whole record";
        }
        if (left >= RecordCursor.HEADER_BYTES && record.type() == RecordType.AUXTRACE && record.sizeBytes() < left) {
            noteFromPerf(left - record.sizeBytes());
        }
        return false;
    }

    private boolean note() {
        int type = record.type();
        if (type == RecordType.COMPRESSED || type == RecordType.COMPRESSED2) {
            compressed = true;
            return false;
        }
        if (!RecordType.isFromKernel(type)) {
            noteFromPerf(record.extent() - record.sizeBytes());
            return true;
        }
        sideBand.add(end, time);
        if (Losses.areToldBy(type)) {
            losses = losses.plus(record.sideBand());
        }
        return true;
    }

    private void noteFromPerf(long payloadBytes) {
        var in = new Bytes(record.bytes()).skip(RecordCursor.HEADER_BYTES);
        try {
            switch (record.type()) {
                case RecordType.AUXTRACE ->
                    auxBuffers.add(new AuxBuffer(
                            in.skip(Long.BYTES).i64(),
                            in.i64(),
                            in.i32(),
                            in.i32(),
                            in.i32(),
                            record.raw.slice(record.sizeBytes(), payloadBytes)));
                case RecordType.AUXTRACE_INFO ->
                    auxTraceInfo = new AuxTraceInfo(
                            (int) in.i64(),
                            Arrays.stream(in.words(in.remaining() / Long.BYTES))
                                    .boxed()
                                    .toList());
                case RecordType.TIME_CONV -> timeConversion = new TimeConversion((int) in.i64(), in.i64(), in.i64());
                default -> header.absorb(record.type(), record.bytes());
            }
        } catch (IndexOutOfBoundsException _) {
            throw record.damaged();
        }
    }
}

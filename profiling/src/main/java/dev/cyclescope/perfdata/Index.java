package dev.cyclescope.perfdata;

import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.threads.Parallel;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Walks a recording once, and takes in the records that perf added. After that, every record in [#all] is known to
/// be whole.
///
/// Nothing marks where a record begins. So other threads guess at places further on and walk from there, and their
/// work counts only if the walk from the start arrives at exactly that place.
final class Index {
    /// Enough to hold the events of a pipe, which the other threads need.
    private static final long OPENING_BYTES = 1 << 20;

    private static final long LEAST_BYTES_FOR_A_THREAD = 16 << 20;
    private static final int MOST_THREADS = 8;
    private static final int RECORDS_FOR_A_GUESS = 16;

    final Stretch all;
    final List<AuxBuffer> auxBuffers = new ArrayList<>();

    @Nullable
    AuxTraceInfo auxTraceInfo;

    @Nullable
    TimeConversion timeConversion;

    /// The walk stops at the first compressed record.
    boolean compressed;

    private final String source;
    private final Header header;
    private final MemorySegment data;
    private final Records record;

    Index(String source, Header header, MemorySegment data) {
        this(
                source,
                header,
                data,
                Math.clamp(
                        data.byteSize() / LEAST_BYTES_FOR_A_THREAD,
                        1,
                        Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors())));
    }

    Index(String source, Header header, MemorySegment data, int threads) {
        this.source = source;
        this.header = header;
        this.data = data;
        this.all = new Stretch(source, data, header.events, 0);
        this.record = all.record;
        boolean more = walkTo(OPENING_BYTES);
        int events = header.events.all().size();
        for (Stretch guess : more && threads > 1 ? walkAhead(threads) : List.<Stretch>of()) {
            more = more && walkTo(guess.start);
            if (more
                    && all.end == guess.start
                    && guess.end > guess.start
                    && header.events.all().size() == events) {
                all.append(guess);
            }
        }
        if (more) {
            walkTo(Long.MAX_VALUE);
        }
    }

    /// Returns false at the end of the records.
    private boolean walkTo(long limit) {
        while (!all.walkTo(limit)) {
            long extent = all.wholeExtent(all.end);
            if (extent == 0) {
                stop();
                return false;
            }
            if (record.type() == RecordType.COMPRESSED || record.type() == RecordType.COMPRESSED2) {
                compressed = true;
                return false;
            }
            noteFromPerf(extent - record.sizeBytes());
            all.take(extent);
        }
        return true;
    }

    private List<Stretch> walkAhead(int threads) {
        long from = all.end;
        long share = ((data.byteSize() - from) / threads) & -Long.BYTES;
        return Parallel.map(IntStream.range(0, threads).boxed().toList(), part -> {
            long near = from + part * share;
            try {
                var guess = new Stretch(source, data, header.events, likelySample(near));
                guess.walkTo(near + share);
                return guess;
            } catch (PerfDataException _) {
                // This part is left to the walk from the start, which will report any true damage.
                return new Stretch(source, data, header.events, near);
            }
        });
    }

    /// The first place from `near` on that looks like a sample with a time, with more records after it.
    private long likelySample(long near) {
        var probe = new Stretch(source, data, header.events, near);
        for (long start = near; start < near + Stretch.RUN_BYTES; start += Long.BYTES) {
            long at = start;
            for (int count = 0; probe.wholeExtent(at) != 0 && (count > 0 || isTimedSample(probe.record)); count++) {
                if (count == RECORDS_FOR_A_GUESS) {
                    return start;
                }
                at += probe.record.extent();
            }
        }
        throw new PerfDataException("no sample is near");
    }

    private static boolean isTimedSample(Records record) {
        if (!record.isSample()) {
            return false;
        }
        record.identify();
        return record.time() >= 0;
    }

    private void stop() {
        long left = data.byteSize() - all.end;
        if (left > 0 && header.bounded) {
            throw new PerfDataException("%s is damaged: there is no valid record at 0x%x, with %d bytes left"
                    .formatted(source, all.end, left));
        }
        if (left > 0 && header.cut.isEmpty()) {
            header.cut = "its last " + left + " bytes are not a whole record";
        }
        if (left >= RecordCursor.HEADER_BYTES
                && record.type() == RecordType.AUXTRACE
                && record.sizeBytes() >= RecordCursor.HEADER_BYTES
                && record.sizeBytes() < left) {
            noteFromPerf(left - record.sizeBytes());
        }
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

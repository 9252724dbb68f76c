package dev.cyclescope.perfdata;

import dev.cyclescope.internal.records.RecordCursor;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.agrona.collections.LongArrayList;

/// What a walk over consecutive records learns: where they end, where time steps back, and which are not samples.
///
/// It changes nothing outside itself, so threads can walk several at once.
final class Stretch {
    static final long RUN_BYTES = 1 << 17;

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

        void addAll(Places later) {
            for (int i = 0; i < later.count; i++) {
                add(later.offsets[i], later.times[i]);
            }
        }
    }

    /// Runs, in which time never falls. They cover the records, and none is much longer than [#RUN_BYTES].
    final Places runs = new Places();
    /// For each run, the time of its last record.
    final LongArrayList lastTimes = new LongArrayList();
    /// The kernel's records other than samples and their deferred parts.
    final Places sideBand = new Places();

    final Records record;
    final long start;
    long end;
    long samples;
    Losses losses = Losses.NONE;

    private final Window window;
    private final long dataBytes;
    private long time;

    Stretch(String source, MemorySegment data, EventTable events, long start) {
        this.record = new Records(source, data, events, DeferredChains.UNUSED, _ -> false);
        this.window = new Window(data, data.byteSize());
        this.dataBytes = data.byteSize();
        this.start = start;
        this.end = start;
    }

    /// A record without a time stays with the one before it.
    static long timeOr(Records record, long previous) {
        long time = record.time();
        return time < 0 ? previous : time;
    }

    /// Puts the cursor on the record at `position`, and returns its extent; 0 if no whole record is there.
    long wholeExtent(long position) {
        long left = dataBytes - position;
        if (left < RecordCursor.HEADER_BYTES) {
            return 0;
        }
        record.readHeader(window, position);
        long extent = record.sizeBytes() > left ? 0 : record.extent();
        return extent < RecordCursor.HEADER_BYTES || extent > left ? 0 : extent;
    }

    /// Takes in records up to `limit`. Returns false if it met one that is not whole, or that perf added and that
    /// may change what the later ones mean.
    boolean walkTo(long limit) {
        while (end < limit) {
            if (!walkBriefly(Math.min(limit, end + Window.WALKING_BYTES))) {
                return false;
            }
        }
        return true;
    }

    /// A short loop that is called often is compiled whole, and early.
    private boolean walkBriefly(long limit) {
        while (end < limit) {
            long extent = wholeExtent(end);
            if (extent == 0
                    || !(RecordType.isFromKernel(record.type()) || record.type() == RecordType.FINISHED_ROUND)) {
                return false;
            }
            take(extent);
        }
        return true;
    }

    /// Takes in the whole record that the cursor is on.
    void take(long extent) {
        record.identify();
        long now = timeOr(record, time);
        if (now < time || runs.count == 0 || end - runs.offsets[runs.count - 1] >= RUN_BYTES) {
            endRun();
            runs.add(end, now);
        }
        time = now;
        if (record.isSample()) {
            samples++;
        } else if (RecordType.isFromKernel(record.type()) && record.type() != RecordType.CALLCHAIN_DEFERRED) {
            sideBand.add(end, time);
            losses = Losses.areToldBy(record.type()) ? losses.plus(record.sideBand()) : losses;
        }
        end += extent;
    }

    private void endRun() {
        if (runs.count > 0) {
            lastTimes.addLong(time);
        }
    }

    /// Takes in a stretch that starts at the end of this one, with a record that has a time.
    void append(Stretch next) {
        endRun();
        runs.addAll(next.runs);
        lastTimes.addAll(next.lastTimes);
        sideBand.addAll(next.sideBand);
        samples += next.samples;
        losses = losses.plus(next.losses);
        time = next.time;
        end = next.end;
    }

    long endOfRun(int run) {
        return run + 1 < runs.count ? runs.offsets[run + 1] : end;
    }

    long lastTimeOfRun(int run) {
        return run + 1 < runs.count ? lastTimes.getLong(run) : time;
    }
}

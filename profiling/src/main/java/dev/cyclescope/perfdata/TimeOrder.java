package dev.cyclescope.perfdata;

import dev.cyclescope.internal.perfdata.Order;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.collections.IntArrayList;

/// Merges the runs of a recording, in each of which time never falls. Memory grows with the runs, not the records.
final class TimeOrder implements Records.Route {
    private static final class Run {
        final Window window;
        final long end;
        long position;
        long time;

        Run(Window window, long position, long end, long time) {
            this.window = window;
            this.position = position;
            this.end = end;
            this.time = time;
        }

        boolean isBefore(Run other) {
            return time != other.time ? time < other.time : position < other.position;
        }
    }

    /// A stretch of time, with the numbers of the runs that reach into it, by their first times.
    record Span(IntArrayList runs, long from, long last) {}

    private final MemorySegment data;
    private final Stretch all;
    private final int[] runs;
    private final long from;
    private final long last;
    private final List<Window> spareWindows = new ArrayList<>();
    private int begun;
    private long nextBegins;
    /// The runs that have begun and not ended, with the earliest record on top.
    private Run[] heap = new Run[8];

    private int size;

    TimeOrder(MemorySegment data, Stretch all, Span span) {
        this.data = data;
        this.all = all;
        this.runs = span.runs.toIntArray();
        this.from = span.from;
        this.last = span.last;
    }

    /// Consecutive stretches of time, each with at least `leastBytes` of records but for the last.
    static List<Span> split(Stretch all, long leastBytes) {
        var parts = new ArrayList<Span>();
        var open = new IntArrayList();
        long from = 0;
        long bytes = 0;
        long wanted = leastBytes;
        for (int run : Order.of(all.runs.times, all.runs.count)) {
            long time = all.runs.times[run];
            if (bytes >= wanted && time > from) {
                parts.add(new Span(new IntArrayList(open.toIntArray(), open.size(), -1), from, time - 1));
                open.removeIfInt(earlier -> all.lastTimeOfRun(earlier) < time);
                // A run that is carried over is walked again, which must stay the smaller part of the work.
                wanted = Math.max(leastBytes, 2L * open.size() * Stretch.RUN_BYTES);
                from = time;
                bytes = 0;
            }
            open.addInt(run);
            bytes += all.endOfRun(run) - all.runs.offsets[run];
        }
        parts.add(new Span(open, from, Long.MAX_VALUE));
        return parts;
    }

    @Override
    public boolean advance(Records cursor) {
        do {
            if (size > 0) {
                step(cursor);
            }
            while (begun < runs.length && (size == 0 || nextBegins <= heap[0].time)) {
                begin(runs[begun++]);
            }
            if (size == 0 || heap[0].time > last) {
                size = 0;
                begun = runs.length;
                Arrays.fill(heap, null);
                spareWindows.clear();
                return false;
            }
            cursor.moveTo(heap[0].window, heap[0].position);
        } while (heap[0].time < from);
        return true;
    }

    private void step(Records cursor) {
        Run run = heap[0];
        run.position += cursor.extent();
        if (run.position < run.end) {
            run.time = cursor.timeAt(run.window, run.position, run.time);
        } else {
            spareWindows.add(run.window);
            run = heap[--size];
        }
        // PriorityQueue has no way to replace its top, and the CPUs take turns at nearly every record.
        int at = 0;
        for (int child = 1; child < size; child = 2 * at + 1) {
            child += child + 1 < size && heap[child + 1].isBefore(heap[child]) ? 1 : 0;
            if (!heap[child].isBefore(run)) {
                break;
            }
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = run;
    }

    private void begin(int number) {
        Window window = spareWindows.isEmpty() ? new Window(data, 0) : spareWindows.removeLast();
        window.limitTo(all.endOfRun(number));
        var run = new Run(window, all.runs.offsets[number], all.endOfRun(number), all.runs.times[number]);
        heap = size == heap.length ? Arrays.copyOf(heap, 2 * size) : heap;
        int at = size++;
        for (; at > 0 && run.isBefore(heap[(at - 1) / 2]); at = (at - 1) / 2) {
            heap[at] = heap[(at - 1) / 2];
        }
        heap[at] = run;
        nextBegins = begun < runs.length ? all.runs.times[runs[begun]] : 0;
    }
}

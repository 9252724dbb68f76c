package dev.cyclescope.perfdata;

import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/// Merges the runs of a recording, in each of which time never falls. Memory grows with the runs, not the records.
final class TimeOrder implements Records.Route {
    private static final class Run implements Comparable<Run> {
        long position;
        long end;
        long time;
        long fetched;

        @Override
        public int compareTo(Run other) {
            return time != other.time ? Long.compare(time, other.time) : Long.compare(position, other.position);
        }
    }

    private final PriorityQueue<Run> waiting = new PriorityQueue<>();
    private @Nullable Run current;

    TimeOrder(Index index) {
        for (int i = 0; i < index.runs.count; i++) {
            var run = new Run();
            run.position = index.runs.offsets[i];
            run.end = i + 1 < index.runs.count ? index.runs.offsets[i + 1] : index.end;
            run.time = index.runs.times[i];
            if (run.position < run.end) {
                waiting.add(run);
            }
        }
    }

    @Override
    public long next(Records cursor) {
        Run run = current;
        if (run != null && step(run, cursor)) {
            Run rival = waiting.peek();
            if (rival == null || run.compareTo(rival) < 0) {
                return run.position;
            }
            waiting.add(run);
        }
        current = waiting.poll();
        return current == null ? END : current.position;
    }

    private static boolean step(Run run, Records cursor) {
        run.position += cursor.extent();
        if (run.position >= run.end) {
            return false;
        }
        run.fetched = cursor.prefetch(run.position, run.fetched, run.end);
        cursor.readHeader(run.position);
        cursor.identify();
        run.time = Index.timeOr(cursor, run.time);
        return true;
    }
}

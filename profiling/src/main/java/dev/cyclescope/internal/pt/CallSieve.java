package dev.cyclescope.internal.pt;

import java.util.Arrays;

/// Drops from a log the runs that stay in one function, which are most. It does so without a branch that depends on
/// the run, and on the thread that made the log, so the one thread that plays all logs has little left to do.
final class CallSieve {
    private final Log log;
    private long[] runs = {};
    private int kept;

    private CallSieve(Log log, int start) {
        this.log = log;
        kept = start;
    }

    /// @param start must be a note
    static void sift(Log log, int start) {
        if (log.dropped.length < log.size) {
            log.dropped = Arrays.copyOf(log.dropped, log.steps.length);
        }
        var sieve = new CallSieve(log, start);
        for (int at = start; at < log.size; at = sieve.siftRuns(at + 1)) {
            if (log.note(at) instanceof Log.Context context) {
                sieve.runs = context.graph().runs.idleTargets();
            }
            log.move(at, sieve.kept++);
        }
        log.size = sieve.kept;
    }

    /// Stops at a note. The run before that always stays, since it carries what was dropped.
    private int siftRuns(int start) {
        int[] steps = log.steps;
        long[] values = log.values;
        long[] dropped = log.dropped;
        long[] idleTargets = runs;
        int last = log.size - 1;
        int to = kept;
        int at = start;
        long instructions = 0;
        long branches = 0;
        for (; at < last && (steps[at] | steps[at + 1]) >= 0; at++) {
            int run = steps[at];
            long value = values[at];
            long facts = idleTargets[2 * run + 1];
            long idle = isBelow(value - idleTargets[2 * run], facts >> 32);
            if (log.timed) {
                log.times[to] = log.times[at];
            }
            steps[to] = run;
            values[to] = value;
            dropped[to] = instructions;
            to += 1 + (int) idle;
            instructions = (instructions + Runs.instructions(facts)) & idle;
            branches += Runs.takenBranches(facts) & idle;
        }
        if (at < log.size && steps[at] != Log.NOTE) {
            log.move(at++, to);
            log.dropped[to++] = instructions;
        }
        kept = to;
        log.droppedBranches += branches;
        return at;
    }

    /// All ones if `limit` is negative, or `value` is from 0 up to it; otherwise 0.
    private static long isBelow(long value, long limit) {
        return (limit | (~value & (value - limit))) >> 63;
    }
}

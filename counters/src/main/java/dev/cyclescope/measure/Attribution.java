package dev.cyclescope.measure;

import dev.cyclescope.events.Event;
import java.util.stream.DoubleStream;

/// Whether an event is counted for each thread or for the core, judged by what a waiting thread counts while the other
/// is busy. It waits in a loop that touches no memory, since a thread that sleeps may not count at all.
///
/// @param documented the scope that cyclescope otherwise goes by
/// @param neither the rates while both wait, as `first`, `second` and `both` are while those are busy
public record Attribution(String event, Event.Scope documented, Rates neither, Rates first, Rates second, Rates both) {
    /// A busy thread must count this many times what a waiting one does, and this many in a second.
    private static final double CLEAR_FACTOR = 4;

    private static final double CLEAR_RATE = 1000;

    private static final double SMALL_ECHO = 0.15;
    private static final double LARGE_ECHO = 0.6;

    /// What the two threads count in a second.
    public record Rates(double first, double second) {}

    /// What the rates show.
    public enum Verdict {
        PER_THREAD,
        PER_CORE,
        /// The waiting thread sees a part of the other's, as when an event adds up shared and private causes.
        PARTLY_SHARED,
        /// The workloads cause too few, or no more than waiting does, as with cycles.
        UNDECIDED
    }

    public Verdict verdict() {
        double[] echoes = DoubleStream.concat(
                        echo(first.first, neither.first, first.second - neither.second),
                        echo(second.second, neither.second, second.first - neither.first))
                .toArray();
        if (echoes.length == 0) {
            return Verdict.UNDECIDED;
        }
        if (DoubleStream.of(echoes).allMatch(echo -> echo < SMALL_ECHO)) {
            return Verdict.PER_THREAD;
        }
        boolean alike = Math.min(both.first, both.second) > LARGE_ECHO * Math.max(both.first, both.second);
        return alike && DoubleStream.of(echoes).allMatch(echo -> echo > LARGE_ECHO)
                ? Verdict.PER_CORE
                : Verdict.PARTLY_SHARED;
    }

    /// The share of a busy thread's extra events that the waiting one sees too, if there are enough to tell.
    private static DoubleStream echo(double busy, double waiting, double othersExtra) {
        boolean clear = busy >= Math.max(CLEAR_RATE, CLEAR_FACTOR * waiting) && !Double.isNaN(othersExtra);
        return clear ? DoubleStream.of(othersExtra / (busy - waiting)) : DoubleStream.empty();
    }
}

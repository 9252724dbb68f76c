package dev.cyclescope.flow;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.profile.SampleFilter;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/// A recorded execution, whichever mechanism recorded it. Each method is a pass of its own, and calls its sinks in
/// order on the caller's thread. What cannot be followed is a [FlowEvent.Gap], never an exception.
///
/// A pass names a thread before anything that it did, and gives a [BranchKind#BEGIN] before its first instruction.
public interface Trace {
    /// What the times of a trace are counted in.
    enum Clock {
        /// Every time is [FlowSink#NO_TIME].
        NONE,
        /// Ticks of the TSC, whose frequency is unknown.
        TICKS,
        NANOSECONDS
    }

    /// For people, such as `Intel PT`.
    String mechanism();

    Clock clock();

    /// @throws CyclescopeException if the filter asks for times that the trace cannot tell
    default void checkFilter(SampleFilter filter) {
        if ((filter.fromNanos() != Long.MIN_VALUE || filter.toNanos() != Long.MAX_VALUE)
                && clock() != Clock.NANOSECONDS) {
            throw new CyclescopeException("a range of time cannot be chosen, since "
                    + (clock() == Clock.NONE
                            ? "the trace has no timestamps"
                            : "the rate of the trace's clock is unknown"));
        }
    }

    /// Gives every block and event in the order of time, and the branches that no instruction made.
    FlowTotals blocks(FlowSink sink);

    /// Gives every taken branch and event in the order of time.
    FlowTotals branches(FlowSink sink);

    /// Gives each thread's calls and events in order. Threads take turns wherever tracing starts or stops.
    ///
    /// @param sinks is asked once for each thread
    default FlowTotals calls(Function<TracedThread, CallSink> sinks) {
        var tracker = new CallTracker(sinks);
        FlowTotals totals = branches(tracker);
        tracker.finish();
        return totals;
    }

    /// Each function's own figures, if the mechanism has a quicker way to them than following the calls.
    default Optional<FunctionCounts> countFunctions() {
        return Optional.empty();
    }

    /// Which of the files that were needed so far could not be used.
    List<String> warnings();
}

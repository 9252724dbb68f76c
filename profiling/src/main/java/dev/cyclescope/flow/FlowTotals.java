package dev.cyclescope.flow;

import java.util.Map;
import java.util.OptionalLong;

/// What a whole trace holds. Times are in the trace's unit, and are empty if it has no timestamps.
///
/// @param values those that the program wrote, as with PTWRITE
/// @param gaps how many there are of each cause, other than [FlowEvent.Cause#NOT_RECORDED]
/// @param firstGaps the earliest of each cause
/// @param span from the first timestamp to the last, added up over the buffers
/// @param lostTime the part of the span that lies in gaps
public record FlowTotals(
        long instructions,
        long takenBranches,
        long values,
        Map<FlowEvent.Cause, Long> gaps,
        Map<FlowEvent.Cause, FlowEvent.Gap> firstGaps,
        OptionalLong span,
        OptionalLong lostTime) {

    public long overflows() {
        return gaps.getOrDefault(FlowEvent.Cause.OVERFLOW, 0L);
    }

    /// The gaps that are not overflows.
    public long errors() {
        return gaps.values().stream().mapToLong(Long::longValue).sum() - overflows();
    }
}

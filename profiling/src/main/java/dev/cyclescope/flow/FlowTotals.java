package dev.cyclescope.flow;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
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

    public static final FlowTotals NONE =
            new FlowTotals(0, 0, 0, Map.of(), Map.of(), OptionalLong.empty(), OptionalLong.empty());

    /// With those of a later trace.
    public FlowTotals plus(FlowTotals other) {
        var counts = new EnumMap<FlowEvent.Cause, Long>(FlowEvent.Cause.class);
        var firsts = new EnumMap<FlowEvent.Cause, FlowEvent.Gap>(FlowEvent.Cause.class);
        for (FlowTotals each : List.of(this, other)) {
            each.gaps.forEach((cause, count) -> counts.merge(cause, count, Long::sum));
            each.firstGaps.forEach(firsts::putIfAbsent);
        }
        return new FlowTotals(
                instructions + other.instructions,
                takenBranches + other.takenBranches,
                values + other.values,
                Collections.unmodifiableMap(counts),
                Collections.unmodifiableMap(firsts),
                sum(span, other.span),
                sum(lostTime, other.lostTime));
    }

    private static OptionalLong sum(OptionalLong one, OptionalLong other) {
        return one.isEmpty() ? other : OptionalLong.of(one.getAsLong() + other.orElse(0));
    }

    public long overflows() {
        return gaps.getOrDefault(FlowEvent.Cause.OVERFLOW, 0L);
    }

    /// The gaps that are not overflows.
    public long errors() {
        return gaps.values().stream().mapToLong(Long::longValue).sum() - overflows();
    }
}

package dev.cyclescope.flow;

import java.util.List;

/// What each function did in its own code, in all threads together.
public record FunctionCounts(List<Entry> functions, FlowTotals totals) {
    /// @param time in the unit of the trace's clock; 0 if it has none
    public record Entry(TracedFunction function, long instructions, long calls, long time) {}
}

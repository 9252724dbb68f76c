package dev.cyclescope.pt;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.FlowTotals;
import java.util.List;

/// How often each block ran, in order of address. The totals hold no times.
public record BlockCounts(List<Block> blocks, FlowTotals totals) {
    /// Consecutive instructions, from where control entered to where it could leave. Blocks overlap where control
    /// entered or was interrupted in the middle of one.
    ///
    /// @param last the address of the last instruction
    public record Block(CodeSpace code, long first, long last, int instructions, long count) {}
}

package dev.cyclescope.internal.pt;

/// How much of the flow a decode keeps.
public enum FlowDetail {
    BLOCKS,
    /// Blocks that know their function, and end where it does.
    FUNCTIONS,
    BRANCHES,
    /// Only the branches that call, return, or lead to another function.
    CALLS
}

package dev.cyclescope.internal.pt;

/// How much of the flow a decode keeps.
public enum FlowDetail {
    BLOCKS,
    BRANCHES,
    /// Only the branches that call, return, or lead to another function.
    CALLS
}

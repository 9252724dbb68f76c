package dev.cyclescope.stat;

/// Events that are chosen to suit the machine.
public enum EventSet {
    /// Time, scheduling, faults, cycles, instructions and branches, with top-down analysis where it takes no
    /// general counter and memory bandwidth when all CPUs are counted. What the machine refuses is left out, with a
    /// note.
    DEFAULT,
    /// Loads and misses in the L1 data cache and the last-level cache. What the machine refuses is left out, with a
    /// note.
    CACHES,
    /// Level 1 of top-down analysis.
    TOPDOWN,
    /// The memory controllers' reads and writes.
    MEMORY
}

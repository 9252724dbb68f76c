package dev.cyclescope.counters;

/// How firmly a read of the counters is held in place among the instructions around it.
public enum Ordering {
    /// No fence. Cheapest, but the processor may move the read by hundreds of instructions.
    NONE,
    /// Earlier instructions finish before the read, and later ones wait for it (LFENCE, or ISB). The default.
    FENCED,
    /// Earlier stores also drain (SERIALIZE or CPUID, or DSB and ISB). In a virtual machine CPUID costs microseconds.
    SERIALIZED
}

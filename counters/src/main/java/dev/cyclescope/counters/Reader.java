package dev.cyclescope.counters;

/// How counters are read.
public enum Reader {
    /// With RDPMC or MRS, and no system call.
    USER,
    /// With `read()`: for software events, or because the kernel allows nothing else.
    SYSCALL,
    /// There are no counters, only the clock.
    NONE
}

package dev.cyclescope.internal.causes;

/// What can be seen to have happened during an iteration. Each is 0 if it did not.
public enum Sign {
    /// Records were lost, so the kernel's signs are lower bounds.
    RING_OVERFLOW,
    /// The share of the iteration that the hardware events were not counted for, in millionths.
    UNCOUNTED_MILLIONTHS,
    /// Whether the thread returned to user mode from an interrupt, a fault or a signal.
    MARKED,
    INTERRUPTS,
    INTERRUPT_NANOS,
    /// The longest interrupt, as [Interrupts#name] reads it.
    INTERRUPT_SOURCE,
    FAULTS,
    MAJOR_FAULTS,
    FIRST_FAULT_ADDRESS,
    PREEMPTED_NANOS,
    BLOCKED_NANOS,
    THROTTLED_NANOS,
    /// The CPUs before and after the last move, each plus one.
    FROM_CPU,
    TO_CPU,
    /// [Safepoints#UNFINISHED] if the JVM had not yet published the length.
    SAFEPOINT_NANOS,
    /// As [Safepoints#name] reads it.
    SAFEPOINT_KIND,
    /// Whether a concurrent collector went through a whole cycle.
    GC_CYCLE;

    public static final int COUNT = values().length;
}

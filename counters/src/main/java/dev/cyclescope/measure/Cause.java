package dev.cyclescope.measure;

import java.util.Locale;

/// Why an iteration was slow, most specific first.
public enum Cause {
    /// The JVM stopped its threads, for a garbage collection or another reason.
    SAFEPOINT,
    /// Code was deoptimized, or was not yet compiled.
    JIT,
    PAGE_FAULT,
    /// The cgroup had used up its CPU quota.
    THROTTLED,
    /// The scheduler gave the CPU to another thread.
    PREEMPTED,
    /// The thread slept or waited.
    BLOCKED,
    /// The thread moved to another CPU.
    MIGRATED,
    INTERRUPT,
    /// More instructions ran in user mode.
    MORE_WORK,
    /// Nothing that was watched accounts for the time.
    UNEXPLAINED;

    private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

    /// The name in reports, such as `page-fault`.
    public String label() {
        return label;
    }
}

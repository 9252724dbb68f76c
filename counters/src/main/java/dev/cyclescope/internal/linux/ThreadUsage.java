package dev.cyclescope.internal.linux;

/// The calling thread's `getrusage` figures, which need no privilege.
public final class ThreadUsage {
    /// The size of `struct rusage`.
    public static final int BYTES = 144;

    private static final int RUSAGE_THREAD = 1;
    private static final int VOLUNTARY_SWITCHES = 128;
    private static final int INVOLUNTARY_SWITCHES = 136;

    private ThreadUsage() {}

    /// Uses [#BYTES] of the caller's memory at `scratch`.
    public static long contextSwitches(long scratch) {
        Syscall.GETRUSAGE.call(RUSAGE_THREAD, scratch, 0);
        return switchesIn(scratch);
    }

    static long switchesIn(long rusage) {
        return Memory.getLong(rusage + VOLUNTARY_SWITCHES) + Memory.getLong(rusage + INVOLUNTARY_SWITCHES);
    }
}

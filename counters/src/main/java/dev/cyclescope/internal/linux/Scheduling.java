package dev.cyclescope.internal.linux;

import java.lang.foreign.Arena;

/// How the kernel schedules the calling thread.
public final class Scheduling {
    /// The first version of `struct sched_attr`, and two of its fields.
    private static final int ATTR_BYTES = 48;

    private static final int POLICY = 4;
    private static final int RUNTIME = 24;

    private static final int SCHED_OTHER = 0;
    private static final long SHORTEST_SLICE_NANOS = 100_000;

    private Scheduling() {}

    /// How long it has been ready to run while others had the CPU; 0 where the kernel does not tell.
    public static long waitedNanos() {
        return Kernel.real()
                .text("/proc/thread-self/schedstat")
                .map(fields -> Long.parseLong(fields.split(" ", -1)[1]))
                .orElse(0L);
    }

    /// For a thread that empties rings: from Linux 6.12, one with a shorter time slice runs as soon as it wakes, though
    /// it gets no more time in all. Threads and programs that it starts afterwards inherit the slice.
    public static void wakePromptly() {
        try (var arena = Arena.ofConfined()) {
            long attr = arena.allocate(ATTR_BYTES, Long.BYTES).address();
            Syscall.SCHED_GETATTR.call(Kernel.THIS_THREAD, attr, ATTR_BYTES);
            if (Memory.getInt(attr + POLICY) == SCHED_OTHER) {
                Memory.putLong(attr + RUNTIME, SHORTEST_SLICE_NANOS);
                Syscall.SCHED_SETATTR.call(Kernel.THIS_THREAD, attr, 0);
            }
        } catch (SystemCallException _) {
            // A sandbox may forbid it, and the thread then waits its turn.
        }
    }
}

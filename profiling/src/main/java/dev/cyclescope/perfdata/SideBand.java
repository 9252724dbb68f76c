package dev.cyclescope.perfdata;

/// The content of a record that is not a sample. Its time and CPU are on the [Records] cursor.
public sealed interface SideBand {
    /// A new mapping.
    ///
    /// @param pid -1 for the kernel and its modules
    /// @param buildId in hex; empty unless the record itself holds one
    record Mmap(
            int pid, int tid, long start, long length, long fileOffset, boolean executable, String buildId, String path)
            implements SideBand {
        public static final int KERNEL_PID = -1;
    }

    /// A thread's new name.
    record Comm(int pid, int tid, String name, boolean exec) implements SideBand {}

    /// A new thread or process.
    ///
    /// @param existing whether it was already running, so that the recorder lists its mappings itself
    record Fork(int pid, int parentPid, int tid, int parentTid, boolean existing) implements SideBand {}

    record Exit(int pid, int tid) implements SideBand {}

    /// The cursor's thread left or got the CPU.
    ///
    /// @param otherPid the process that comes next (if `out`) or came before; -1 unless the whole CPU was recorded
    record Switch(boolean out, boolean preempted, int otherPid, int otherTid) implements SideBand {}

    /// Tracing began in a thread.
    record ItraceStart(int pid, int tid) implements SideBand {}

    /// Trace was written to the AUX area.
    record Aux(long offset, long size, long flags) implements SideBand {
        /// Whether the area was full, so that what came next is lost.
        public boolean truncated() {
            return (flags & 1) != 0;
        }
    }

    /// Records that found the ring full.
    record Lost(long records) implements SideBand {}

    /// Samples that the hardware dropped, or perf's own total of those that found the ring full.
    record LostSamples(long samples) implements SideBand {}

    /// The kernel stopped sampling, since it came too often, or resumed it.
    record Throttle(boolean stopped) implements SideBand {}

    /// Code that the kernel made at run time, such as a BPF program.
    record KernelSymbol(long address, long length, boolean removed, String name) implements SideBand {}

    /// Any other type.
    record Other() implements SideBand {}
}

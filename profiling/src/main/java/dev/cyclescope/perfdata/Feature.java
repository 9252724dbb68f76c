package dev.cyclescope.perfdata;

/// The optional sections of a recording's header that we read or write.
public enum Feature {
    TRACING_DATA(1),
    BUILD_ID(2),
    HOSTNAME(3),
    OS_RELEASE(4),
    VERSION(5),
    ARCH(6),
    CPU_COUNT(7),
    CPU_DESCRIPTION(8),
    /// On x86, as in `GenuineIntel,6,158,10`.
    CPU_ID(9),
    COMMAND_LINE(11),
    EVENT_DESCRIPTIONS(12),
    BRANCH_STACK(15),
    PMU_MAPPINGS(16),
    GROUP_DESCRIPTIONS(17),
    AUXTRACE(18),
    /// The samples are in other files of a folder, as `perf record --threads` leaves them.
    DIRECTORY_FORMAT(24),
    /// Our own, which perf passes over. For each [JitNames]: the pid, the time, the size and the text.
    JIT_NAMES(237),
    /// Our own too: copies of code that is in no file, without which a trace of it cannot be followed.
    SAVED_CODE(238);

    final int bit;

    Feature(int bit) {
        this.bit = bit;
    }
}

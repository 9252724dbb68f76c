package dev.cyclescope.registers;

import java.util.List;

/// The counters of one CPU at about one moment.
///
/// @param coreType the name of its PMU, such as `cpu` or `cpu_atom`
/// @param version Intel's version of architectural monitoring; on AMD, 2 with PerfMonV2 and otherwise 1
/// @param controls the fixed counters' control, the global control and the overflow status, where they exist
public record PmuState(int cpu, String coreType, int version, List<Counter> counters, List<RegisterValue> controls) {
    /// Who seems to be using a counter. The kernel's mark is the interrupt bit, which others seldom set.
    public enum User {
        NONE,
        NMI_WATCHDOG,
        PERF,
        /// A run of cyclescope, going on or not yet restored.
        CYCLESCOPE,
        /// Another program, the firmware, or perf's precise sampling.
        OTHER
    }

    /// @param control its selector, or its part of the fixed counters' control
    /// @param running whether both its own and the global control enable it
    public record Counter(
            String name,
            RegisterValue control,
            long count,
            int widthBits,
            boolean running,
            boolean overflowed,
            User user) {}
}

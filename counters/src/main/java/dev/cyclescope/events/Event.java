package dev.cyclescope.events;

import java.util.List;

/// An event, resolved for one machine.
///
/// @param name the name as it was typed, modifiers included, or that of its `name=` term
/// @param group the same number for the events written in one pair of braces, and otherwise [#NO_GROUP]
/// @param scale what one count is worth in `unit`
/// @param unit empty for a plain count
/// @param encodings one for each PMU that counts it: each core type of a hybrid CPU, or each box of an uncore unit
public record Event(
        String name, Modifiers modifiers, int group, Scope scope, double scale, String unit, List<Encoding> encodings) {
    public static final int NO_GROUP = -1;

    /// Which privilege levels are counted.
    public enum Mode {
        /// No modifier: user and kernel mode where that is permitted, and otherwise user mode alone.
        PERMITTED,
        /// Written `:u`.
        USER,
        /// Written `:k`.
        KERNEL,
        /// Written `:uk`.
        USER_AND_KERNEL
    }

    /// Whose work a count includes.
    public enum Scope {
        /// That of one hardware thread.
        THREAD,
        /// That of a core, so that SMT siblings see each other's.
        CORE,
        /// That of a package or a part of one. Such an event cannot follow a thread.
        PACKAGE
    }

    /// What one PMU is told.
    ///
    /// @param core whether the PMU is inside a core, so that the event takes one of its hardware counters
    /// @param breakpointType the kernel's `bp_type` for a breakpoint, whose address and length are `config1` and
    ///     `config2`; otherwise 0
    public record Encoding(
            String pmu, boolean core, int type, long config, long config1, long config2, int breakpointType) {
        /// The `type` of a PMU that this machine lacks, and whose number a kernel would choose as it boots.
        public static final int UNKNOWN_TYPE = Integer.MAX_VALUE;

        public Encoding(String pmu, boolean core, int type, long config, long config1, long config2) {
            this(pmu, core, type, config, config1, config2, 0);
        }
    }

    public Event {
        encodings = List.copyOf(encodings);
    }

    public Mode mode() {
        return modifiers.mode();
    }
}

package dev.cyclescope.events;

import java.util.List;

/// An event, resolved for one machine.
///
/// @param name the name as it was typed, modifiers included
/// @param encodings one for each PMU that counts it: a hybrid CPU has one for each core type
public record Event(String name, Mode mode, List<Encoding> encodings) {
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

    /// What one PMU is told.
    ///
    /// @param core whether the PMU is inside a core, so that the event takes one of its hardware counters
    public record Encoding(String pmu, boolean core, int type, long config, long config1, long config2) {}

    public Event {
        encodings = List.copyOf(encodings);
    }
}

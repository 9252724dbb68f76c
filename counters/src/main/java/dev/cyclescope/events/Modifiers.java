package dev.cyclescope.events;

import java.util.Set;

/// What the letters after an event's name ask for, and its sampling terms.
///
/// @param precise the number of `p`s, from 0 to 3
/// @param period the term `period=`, or 0
/// @param frequency the term `freq=`, or 0
public record Modifiers(Event.Mode mode, int precise, Set<Flag> flags, long period, long frequency) {
    /// A modifier other than `u`, `k` and `p`.
    public enum Flag {
        /// `P`: the highest precise level that opens.
        MOST_PRECISE,
        /// `h`: count in the hypervisor too.
        HYPERVISOR,
        /// `G`: count in guests.
        GUEST,
        /// `H`: count in the host.
        HOST,
        /// `I`: do not count while the CPU is idle.
        NOT_IDLE,
        /// `D`: stay on the hardware, and never be multiplexed.
        PINNED,
        /// `e`: be the only group on the PMU.
        EXCLUSIVE,
        /// `S`: read the group's counts with each sample.
        SAMPLE_READ,
        /// `W`: count the group's members apart if they do not fit together.
        WEAK
    }

    public Modifiers {
        flags = Set.copyOf(flags);
    }

    public boolean has(Flag flag) {
        return flags.contains(flag);
    }
}

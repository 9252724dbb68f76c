package dev.cyclescope.doctor;

import java.util.Optional;

/// What came of trying one mechanism.
///
/// @param detail what was seen to work; may be empty
/// @param obstacle why it does not work, or works only in part
public record Finding(Mechanism mechanism, boolean works, String detail, Optional<Obstacle> obstacle) {
    /// @param kind a fixed word such as `no_pmu`, `paranoid` or `seccomp`
    public record Obstacle(String kind, String cause, String fix) {}
}

package dev.cyclescope.counters;

import dev.cyclescope.CyclescopeException;

/// What is known of one event over a region. A count that is missing is never given as zero.
public sealed interface Count {
    /// The count or its estimate.
    ///
    /// @throws CyclescopeException if it is [Missing]
    long value();

    /// The event was counted throughout.
    record Counted(long value) implements Count {}

    /// The event shared the hardware with others. It was counted for the fraction `coverage` of the region, and
    /// `value` is the estimate for the whole.
    record Scaled(long value, double coverage) implements Count {}

    /// The event was not counted at all.
    record Missing(String reason) implements Count {
        @Override
        public long value() {
            throw new CyclescopeException("not counted: " + reason);
        }
    }
}

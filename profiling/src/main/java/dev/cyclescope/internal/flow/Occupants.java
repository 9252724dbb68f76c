package dev.cyclescope.internal.flow;

import dev.cyclescope.flow.TracedThread;

/// Says who was running while one buffer was written.
public interface Occupants {
    /// Gives the same object for as long as the answer holds.
    ///
    /// @param time may be [FlowSink#NO_TIME]
    TracedThread at(long time);

    default boolean dependOnTime() {
        return false;
    }
}

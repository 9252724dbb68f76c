package dev.cyclescope.measure;

/// Is told of each measured iteration of a [Run], on its thread, between that iteration and the next.
@FunctionalInterface
public interface IterationListener {
    /// Both times are in ticks of the processor's clock: the TSC on x86-64.
    ///
    /// @param iteration its number, from 0
    /// @param ticks with the cost of the readings
    void ended(long iteration, long startTicks, long ticks);
}

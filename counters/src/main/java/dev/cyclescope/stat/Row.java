package dev.cyclescope.stat;

import dev.cyclescope.counters.Count;
import dev.cyclescope.events.Event;

/// One event's result in one [Section].
///
/// @param value the count in the event's unit, or its mean over several runs; NaN if the count is missing
/// @param coverage the fraction of the time for which the event was on the hardware
/// @param spread the standard error of the mean, as a fraction of it; NaN for a single run
public record Row(Event event, Count count, double value, double coverage, long runningNanos, double spread) {}

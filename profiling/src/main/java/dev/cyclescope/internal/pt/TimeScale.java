package dev.cyclescope.internal.pt;

import dev.cyclescope.perfdata.TimeConversion;
import dev.cyclescope.pt.PtConfig;

/// Turns the 56 bits of a TSC packet into the recording's time.
///
/// @param reference a whole TSC value from the time of the trace, for the upper 8 bits; 0 if they are 0
public record TimeScale(TimeConversion conversion, long reference) {
    static final TimeScale TICKS = new TimeScale(new TimeConversion(0, 1, 0), 0);
    private static final int RATIO_SHIFT = 28;
    private static final long NANOS_PER_BUS_CYCLE = 10;

    /// Nanoseconds since the TSC was 0, or mere ticks if its frequency is unknown.
    public static TimeScale of(PtConfig config) {
        return config.nominalRatio() == 0
                ? TICKS
                : new TimeScale(
                        new TimeConversion(
                                RATIO_SHIFT, (NANOS_PER_BUS_CYCLE << RATIO_SHIFT) / config.nominalRatio(), 0),
                        0);
    }

    TimeScale near(long tsc) {
        return new TimeScale(conversion, tsc);
    }

    public boolean isInNanos() {
        return !conversion.equals(TICKS.conversion);
    }

    long duration(long ticks) {
        return conversion.toNanos(ticks) - conversion.zero();
    }

    public long time(long tsc) {
        return Math.max(0, conversion.toNanos(reference == 0 ? tsc : reference + ((tsc - reference) << 8 >> 8)));
    }
}

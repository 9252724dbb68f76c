package dev.cyclescope.overhead;

import dev.cyclescope.Units;
import dev.cyclescope.experiment.Estimate;
import java.util.Locale;

/// Something that an experiment finds. Counts of losses are totals over all rounds, and the rest are for one run.
public enum Figure {
    PERIOD(Unit.COUNT),
    WORK_CYCLES(Unit.COUNT),
    SAMPLES_PER_SECOND(Unit.COUNT),
    WRITES_PER_SECOND(Unit.COUNT),
    MEGABYTES_PER_SECOND(Unit.COUNT),
    TAKEN_BRANCHES(Unit.COUNT),
    /// 0.03 is 3% more time.
    SLOWDOWN(Unit.FRACTION),
    NANOS_PER_READ(Unit.NANOS),
    /// By how much an unfenced read comes too early.
    DRIFT_NANOS(Unit.NANOS),
    NANOS_PER_SAMPLE(Unit.NANOS),
    /// The cost of a sample among the highest rates, less that among the lowest. It is 0 if cost is linear.
    NONLINEAR_NANOS(Unit.NANOS),
    MICROCODE_UOPS_PER_SAMPLE(Unit.AMOUNT),
    CACHE_MISSES_PER_SAMPLE(Unit.AMOUNT),
    NANOS_PER_BRANCH(Unit.NANOS),
    /// From one write to the next, the work between them included.
    CYCLES_PER_WRITE(Unit.AMOUNT),
    /// What a write adds to that work.
    ADDED_CYCLES(Unit.AMOUNT),
    /// Samples, values, or stretches of trace that found the buffer full.
    LOST(Unit.COUNT),
    THROTTLES(Unit.COUNT),
    /// How often the processor itself dropped trace.
    OVERFLOWS(Unit.COUNT),
    /// The shortest period that stays under 1%, at the upper end of the cost's interval.
    PERIOD_FOR_ONE_PERCENT(Unit.COUNT),
    /// The lowest rate that was tried at which anything was lost.
    LOSS_BEGINS_AT(Unit.COUNT),
    THROTTLING_BEGINS_AT(Unit.COUNT),
    /// The highest rate that was tried with neither loss nor stalling.
    SAFE_WRITES_PER_SECOND(Unit.COUNT);

    private enum Unit {
        COUNT,
        AMOUNT,
        NANOS,
        FRACTION
    }

    private final Unit unit;

    Figure(Unit unit) {
        this.unit = unit;
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /// Whether its estimates have a confidence interval. The others are whole numbers.
    public boolean hasInterval() {
        return unit != Unit.COUNT;
    }

    public String format(double value) {
        return switch (unit) {
            case COUNT -> Units.count(Math.round(value));
            case AMOUNT -> Units.amount(value);
            case NANOS -> Units.duration(value);
            case FRACTION -> value < 9 ? Units.decimal(100 * value, 1) + "%" : Units.count(Math.round(1 + value)) + "x";
        };
    }

    /// The value, with its interval in brackets.
    public String format(Estimate estimate) {
        return format(estimate.value())
                + (hasInterval() && estimate.isBounded()
                        ? " (" + format(estimate.low()) + " to " + format(estimate.high()) + ")"
                        : "");
    }
}

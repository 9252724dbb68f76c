package dev.cyclescope.internal.stat;

import dev.cyclescope.counters.Count;
import java.util.List;
import java.util.function.Supplier;

/// An event's count in some place, with the times that tell how much of it was seen.
///
/// @param estimate the count, scaled up for the time off the hardware
/// @param unseenNanos the enabled time of parts that never got on the hardware, of which `estimate` knows nothing
/// @param scaled whether `estimate` is more than a plain count
record Amount(long estimate, long enabledNanos, long runningNanos, long unseenNanos, boolean scaled) {
    static final Amount NOTHING = new Amount(0, 0, 0, 0, false);

    /// The core types' times are read a moment apart, so they never add up exactly.
    private static final double WHOLE = 0.999;

    /// What one counter gave.
    record Part(String pmu, long count, long enabledNanos, long runningNanos) {}

    static Amount of(Part part) {
        return scaledUp(part.count, part.enabledNanos, part.runningNanos);
    }

    private static Amount scaledUp(long count, long enabled, long running) {
        if (running >= enabled) {
            return new Amount(count, enabled, enabled, 0, false);
        }
        return running == 0
                ? new Amount(0, enabled, 0, enabled, true)
                : new Amount(
                        Math.round((double) count * (double) enabled / (double) running), enabled, running, 0, true);
    }

    /// A thread's parts on a hybrid CPU. Time on another core type looks like multiplexing to each, so they are
    /// added first and scaled afterwards, and not at all unless every core type is there.
    static Amount acrossCoreTypes(List<Part> parts, boolean everyType) {
        long count = parts.stream().mapToLong(Part::count).sum();
        long enabled = parts.stream().mapToLong(Part::enabledNanos).max().orElse(0);
        long running = parts.stream().mapToLong(Part::runningNanos).sum();
        if (!everyType) {
            return new Amount(count, enabled, Math.min(running, enabled), 0, false);
        }
        return scaledUp(count, enabled, (double) running >= WHOLE * (double) enabled ? enabled : running);
    }

    Amount plus(Amount other) {
        return new Amount(
                estimate + other.estimate,
                enabledNanos + other.enabledNanos,
                runningNanos + other.runningNanos,
                unseenNanos + other.unseenNanos,
                scaled || other.scaled);
    }

    /// Of two siblings' views of the same core, the fuller.
    Amount larger(Amount other) {
        return other.estimate > estimate || (runningNanos == 0 && other.estimate == estimate) ? other : this;
    }

    double coverage() {
        return enabledNanos == 0 ? 1 : (double) runningNanos / (double) enabledNanos;
    }

    /// What never ran had no events, so it is counted; what ran and was never watched is missing.
    Count count(Supplier<String> whyMissing) {
        if (runningNanos == 0 && enabledNanos > 0) {
            return new Count.Missing(whyMissing.get());
        }
        double whole = (double) estimate * (double) enabledNanos / (double) (enabledNanos - unseenNanos);
        return scaled ? new Count.Scaled(Math.round(whole), coverage()) : new Count.Counted(estimate);
    }
}

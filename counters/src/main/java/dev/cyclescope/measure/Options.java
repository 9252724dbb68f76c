package dev.cyclescope.measure;

import dev.cyclescope.counters.Ordering;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/// How to measure. It is immutable: each `with` method returns a changed copy.
///
/// ```java
/// Options options = Options.DEFAULT.withEvents("cycles", "cache-misses").withCpu(3);
/// ```
///
/// @param events empty for the default events, which are as many of the usual ones as the machine can count
/// @param cpu the CPU that the measured thread is kept on
/// @param keepSlowest how many of the slowest iterations a report lists
/// @param watchesJit whether Flight Recorder is started, which [Cause#JIT] needs
/// @param emitsJfrEvents whether a [Measurement] gives its slow iterations to Flight Recorder
public record Options(
        Optional<List<String>> events,
        Ordering ordering,
        OptionalInt cpu,
        Slow slow,
        int keepSlowest,
        boolean watchesJit,
        boolean emitsJfrEvents) {
    public static final Options DEFAULT = new Options(
            Optional.empty(), Ordering.FENCED, OptionalInt.empty(), new Slow.Outliers(), 4096, false, false);

    private static final int MOST_KEPT = 1_000_000;

    public Options {
        events = events.map(List::copyOf);
        if (keepSlowest < 1 || keepSlowest > MOST_KEPT) {
            throw new IllegalArgumentException(
                    "between 1 and " + MOST_KEPT + " iterations can be kept, not " + keepSlowest);
        }
    }

    /// Counts exactly these events, or fails. With none, there is only the time.
    public Options withEvents(String... names) {
        return new Options(Optional.of(List.of(names)), ordering, cpu, slow, keepSlowest, watchesJit, emitsJfrEvents);
    }

    public Options withOrdering(Ordering choice) {
        return new Options(events, choice, cpu, slow, keepSlowest, watchesJit, emitsJfrEvents);
    }

    public Options withCpu(int number) {
        return new Options(events, ordering, OptionalInt.of(number), slow, keepSlowest, watchesJit, emitsJfrEvents);
    }

    public Options withSlow(Slow rule) {
        return new Options(events, ordering, cpu, rule, keepSlowest, watchesJit, emitsJfrEvents);
    }

    public Options withKeepSlowest(int iterations) {
        return new Options(events, ordering, cpu, slow, iterations, watchesJit, emitsJfrEvents);
    }

    /// Starting Flight Recorder takes about half a second, and each report then costs a short safepoint.
    public Options withJit() {
        return new Options(events, ordering, cpu, slow, keepSlowest, true, emitsJfrEvents);
    }

    /// Each snapshot of a [Measurement], and closing it, then commits a `dev.cyclescope.SlowIteration` event for each
    /// slow iteration, to whatever flight recordings are running.
    public Options withJfrEvents() {
        return new Options(events, ordering, cpu, slow, keepSlowest, watchesJit, true);
    }
}

package dev.cyclescope.measure;

import dev.cyclescope.counters.Reading;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/// What was measured between two instants. Times and counts are net: the `overhead` has been subtracted.
///
/// @param overhead the median of an iteration that does nothing
/// @param nanos empty if there was no iteration
/// @param counts by the events' names
/// @param missing the events that were counted in no iteration, each with the reason
/// @param histogram of the time; bins with no iteration are left out
/// @param slowOverNanos iterations that took longer than this are slow
/// @param causes the greatest share of the excess time first
/// @param slowest up to [Options#keepSlowest] of the slow iterations, in the order that they ran
/// @param unwatched the causes that could not be watched, each with the reason
/// @param notes whatever else differs from what one would assume
public record Report(
        Instant start,
        Instant end,
        long iterations,
        dev.cyclescope.counters.Reader reader,
        Reading overhead,
        double clockStepNanos,
        Optional<Stats> nanos,
        Map<String, Stats> counts,
        Map<String, String> missing,
        List<Bin> histogram,
        long slowOverNanos,
        long slowIterations,
        List<CauseGroup> causes,
        List<SlowIteration> slowest,
        Optional<Unexplained> unexplained,
        Map<Cause, String> unwatched,
        List<String> notes) {
    /// The iterations that took from `fromNanos` up to, but not including, `toNanos`.
    public record Bin(long fromNanos, long toNanos, long iterations) {}

    public Report {
        counts = Collections.unmodifiableMap(new LinkedHashMap<>(counts));
        missing = Collections.unmodifiableMap(new LinkedHashMap<>(missing));
        unwatched = Collections.unmodifiableMap(new LinkedHashMap<>(unwatched));
        histogram = List.copyOf(histogram);
        causes = List.copyOf(causes);
        slowest = List.copyOf(slowest);
        notes = List.copyOf(notes);
    }

    /// Instructions per cycle, from the medians, if both were counted.
    public OptionalDouble ipc() {
        Optional<Stats> instructions = find("instructions");
        Optional<Stats> cycles = find("cycles").or(() -> find("cpu-cycles")).filter(stats -> stats.p50() > 0);
        return instructions.isPresent() && cycles.isPresent()
                ? OptionalDouble.of((double) instructions.get().p50()
                        / (double) cycles.get().p50())
                : OptionalDouble.empty();
    }

    private Optional<Stats> find(String event) {
        return counts.entrySet().stream()
                .filter(entry ->
                        entry.getKey().equalsIgnoreCase(event) || entry.getKey().equalsIgnoreCase(event + ":u"))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}

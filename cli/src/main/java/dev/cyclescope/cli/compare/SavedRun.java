package dev.cyclescope.cli.compare;

import java.util.List;
import java.util.Map;
import java.util.Set;

/// What `compare` needs of one JVM's run of `measure`.
///
/// @param figures by names such as `nanos.p50` and `cycles.mean`
/// @param slowPerMillion the iterations that were slow, by their main cause
/// @param unwatched the causes of which nothing is known
public record SavedRun(
        String workload,
        double clockStepNanos,
        Map<String, Double> figures,
        Map<String, Double> slowPerMillion,
        Set<String> unwatched) {
    public static final String FORMAT = "cyclescope-measure";
    public static final int VERSION = 1;

    public static final List<String> STATISTICS = List.of("min", "p50", "p99", "p999", "max", "mean");

    /// The measured quantity that is not an event.
    public static final String TIME = "nanos";
}

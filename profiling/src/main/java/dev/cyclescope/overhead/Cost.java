package dev.cyclescope.overhead;

import dev.cyclescope.experiment.Estimate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;

/// What a mechanism costs.
///
/// @param obstacle why this machine or user lacks it; there are then no series
/// @param missing each variant or figure that could not be measured, with the reason
public record Cost(Instrument instrument, Optional<String> obstacle, List<Series> series, Map<String, String> missing) {
    /// The median over the workloads, for the first variant: the one that `record` would use.
    public OptionalDouble nanosPerSample() {
        double[] costs = series.stream()
                .filter(one -> one.variant().equals(series.getFirst().variant()))
                .map(one -> one.figures().get(Figure.NANOS_PER_SAMPLE))
                .filter(Objects::nonNull)
                .mapToDouble(Estimate::value)
                .toArray();
        return costs.length == 0 ? OptionalDouble.empty() : OptionalDouble.of(Estimate.median(costs));
    }
}

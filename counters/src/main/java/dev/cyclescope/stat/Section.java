package dev.cyclescope.stat;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/// The counts of the whole target, or of one socket, core or CPU.
///
/// @param name `total`, or like `S0`, `S0-C4` and `CPU4`; a core has the number of its lowest CPU
/// @param cpus none unless the target is [Target.Cpus]
/// @param rows one for each event that can be counted there
/// @param siblings for a core, the section of each of its CPUs
public record Section(
        Breakdown level,
        String name,
        List<Integer> cpus,
        List<Row> rows,
        List<Metric> metrics,
        List<Section> siblings) {
    /// The row of the event with that name, in any letter case.
    public Optional<Row> row(String event) {
        return rows.stream()
                .filter(row -> row.event().name().equalsIgnoreCase(event))
                .findFirst();
    }

    public OptionalDouble metric(String name) {
        return metrics.stream()
                .filter(metric -> metric.name().equals(name))
                .mapToDouble(Metric::value)
                .findFirst();
    }
}

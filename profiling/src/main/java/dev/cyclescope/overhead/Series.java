package dev.cyclescope.overhead;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.experiment.Estimate;
import java.util.List;
import java.util.Map;

/// One variant of a mechanism, on one workload and core, over its settings.
///
/// @param coreType the name of the core's PMU on a hybrid processor, and otherwise empty
/// @param workload empty where the mechanism brings its own
/// @param figures those that all the points lead to, such as a fitted cost
/// @param advice what to do about it, in plain words
public record Series(
        String variant,
        String workload,
        String coreType,
        int cpu,
        int rounds,
        List<Point> points,
        Map<Figure, Estimate> figures,
        String advice) {
    /// What was found at one setting. A figure that could not be found is absent.
    ///
    /// @param setting empty if the figures tell it
    public record Point(String setting, Map<Figure, Estimate> figures) {
        /// @throws NullPointerException if the figure is absent
        public Estimate get(Figure figure) {
            return requireNonNull(figures.get(figure), figure.word());
        }
    }
}

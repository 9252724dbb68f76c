package dev.cyclescope.overhead;

import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Rounds;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/// Figures under construction.
final class Figures {
    private final Map<Figure, Estimate> figures = new EnumMap<>(Figure.class);

    /// One that came out as no number, as by dividing by a count of 0, is left out.
    Figures put(Figure figure, Estimate estimate) {
        if (Double.isFinite(estimate.value())) {
            figures.put(figure, estimate);
        }
        return this;
    }

    Figures put(Figure figure, double value) {
        double whole = Math.rint(value);
        return put(figure, new Estimate(whole, whole, whole));
    }

    <T> Figures median(Figure figure, Rounds<T> rounds, int arm, ToDoubleFunction<T> ofRun) {
        return put(
                figure,
                Estimate.median(rounds.of(arm).stream().mapToDouble(ofRun).toArray()));
    }

    <T> Figures total(Figure figure, Rounds<T> rounds, int arm, ToDoubleFunction<T> ofRun) {
        return put(figure, rounds.of(arm).stream().mapToDouble(ofRun).sum());
    }

    Map<Figure, Estimate> toMap() {
        return Collections.unmodifiableMap(figures);
    }

    Series.Point at(String setting) {
        return new Series.Point(setting, toMap());
    }

    /// Whether the interval shows that it is more than nothing. Without an interval, the value must do.
    static boolean isPositive(Estimate estimate) {
        return (estimate.isBounded() ? estimate.low() : estimate.value()) > 0;
    }

    static double atMost(Estimate estimate) {
        return estimate.isBounded() ? estimate.high() : estimate.value();
    }
}

package dev.cyclescope.experiment;

/// How often an interval holds the true value.
public enum Confidence {
    P95(0.95, 1.959964),
    P99(0.99, 2.575829);

    private final double level;
    private final double deviations;

    Confidence(double level, double deviations) {
        this.level = level;
        this.deviations = deviations;
    }

    public double level() {
        return level;
    }

    /// The chance left out on each side.
    double tail() {
        return (1 - level) / 2;
    }

    /// Where that tail of a normal distribution begins.
    double deviations() {
        return deviations;
    }
}

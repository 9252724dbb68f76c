package dev.cyclescope.experiment;

import java.util.Arrays;

/// The mean of some runs and how they scatter, as `perf stat -r` shows it.
///
/// @param standardDeviation of the sample; NaN for one run
public record Spread(int runs, double mean, double standardDeviation) {
    public static Spread of(double... values) {
        double mean = Arrays.stream(values).average().orElseThrow();
        double squares = Arrays.stream(values)
                .map(value -> (value - mean) * (value - mean))
                .sum();
        return new Spread(values.length, mean, Math.sqrt(squares / (values.length - 1)));
    }

    /// The standard error of the mean, as a fraction of it.
    public double relativeError() {
        return standardDeviation == 0 ? 0 : standardDeviation / Math.sqrt(runs) / Math.abs(mean);
    }
}

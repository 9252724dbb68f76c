package dev.cyclescope.experiment;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/// A value with its confidence interval, which is infinite if there were too few runs.
///
/// The estimates are Hodges and Lehmann's. They rest on ranks, so a few disturbed runs move them little, and they
/// assume no shape of distribution. Their runs must be independent of each other.
///
/// ```java
/// Estimate change = Estimate.ofShift(nanosBefore, nanosAfter, Confidence.P95);
/// boolean changed = change.excludes(0);
/// ```
public record Estimate(double value, double low, double high) {
    /// Time and memory grow with the square of the runs.
    public static final int MOST_RUNS = 2000;

    /// The centre of `values`. An interval needs 6 of them at 95%, and 8 at 99%.
    public static Estimate ofCentre(double[] values, Confidence confidence) {
        int n = checked(values);
        double[] averages = new double[n * (n + 1) / 2];
        for (int i = 0, at = 0; i < n; i++) {
            for (int j = i; j < n; j++) {
                averages[at++] = (values[i] + values[j]) / 2;
            }
        }
        return trimmed(averages, Ranks.trimmedAverages(n, confidence));
    }

    /// By how much `after` exceeds `before`, unpaired. An interval needs 4 of each at 95%, and 5 at 99%.
    public static Estimate ofShift(double[] before, double[] after, Confidence confidence) {
        double[] differences = new double[checked(before) * checked(after)];
        Arrays.setAll(differences, at -> after[at % after.length] - before[at / after.length]);
        return trimmed(differences, Ranks.trimmedDifferences(before.length, after.length, confidence));
    }

    public static double median(double... values) {
        return trimmed(values.clone(), 0).value();
    }

    private static int checked(double[] runs) {
        if (runs.length < 1 || runs.length > MOST_RUNS) {
            throw new IllegalArgumentException("there must be from 1 to " + MOST_RUNS + " runs, not " + runs.length);
        }
        return runs.length;
    }

    private static Estimate trimmed(double[] values, int atEachEnd) {
        Arrays.sort(values);
        double median = (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
        return atEachEnd < 0
                ? new Estimate(median, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY)
                : new Estimate(median, values[atEachEnd], values[values.length - 1 - atEachEnd]);
    }

    public boolean isBounded() {
        return Double.isFinite(low) && Double.isFinite(high);
    }

    /// Whether `other` lies outside the interval, so that the difference from it is more than noise.
    public boolean excludes(double other) {
        return other < low || other > high;
    }

    /// The same estimate on another scale. The function must be monotonic.
    public Estimate map(DoubleUnaryOperator function) {
        double from = function.applyAsDouble(low);
        double to = function.applyAsDouble(high);
        return isBounded()
                ? new Estimate(function.applyAsDouble(value), Math.min(from, to), Math.max(from, to))
                : new Estimate(function.applyAsDouble(value), low, high);
    }
}

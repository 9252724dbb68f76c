package dev.cyclescope.experiment;

import java.util.Arrays;

/// How many of the sorted pairwise values a rank test leaves out at each end of its interval. It is -1 where there are
/// too few runs for any interval.
final class Ranks {
    /// Up to here the number of orderings fits in a long, and beyond it the normal curve is close.
    private static final int MOST_EXACT = 60;

    private Ranks() {}

    /// For Wilcoxon's signed ranks of `n` values.
    static int trimmedAverages(int n, Confidence confidence) {
        if (n > MOST_EXACT) {
            return approximate(n * (n + 1.0) / 4, n * (n + 1.0) * (2.0 * n + 1) / 24, confidence);
        }
        // The coefficients of (1 + x)(1 + x^2)...(1 + x^n).
        long[] ways = new long[n * (n + 1) / 2 + 1];
        ways[0] = 1;
        for (int rank = 1; rank <= n; rank++) {
            for (int sum = ways.length - 1; sum >= rank; sum--) {
                ways[sum] += ways[sum - rank];
            }
        }
        return exact(ways, confidence);
    }

    /// For Mann and Whitney's U of `m` values against `n`.
    static int trimmedDifferences(int m, int n, Confidence confidence) {
        if (m + n > MOST_EXACT) {
            return approximate(m / 2.0 * n, m * (m + n + 1.0) * n / 12, confidence);
        }
        // The coefficients of the product of (1 - x^(n+i)) / (1 - x^i) for i from 1 to m.
        long[] ways = new long[m * n + 1];
        ways[0] = 1;
        for (int i = 1; i <= m; i++) {
            for (int u = ways.length - 1; u >= n + i; u--) {
                ways[u] -= ways[u - n - i];
            }
            for (int u = i; u < ways.length; u++) {
                ways[u] += ways[u - i];
            }
        }
        return exact(ways, confidence);
    }

    private static int exact(long[] ways, Confidence confidence) {
        double allowed = confidence.tail() * (double) Arrays.stream(ways).sum();
        int statistic = 0;
        for (long tail = ways[0]; (double) tail <= allowed; tail += ways[statistic]) {
            statistic++;
        }
        return statistic - 1;
    }

    private static int approximate(double mean, double variance, Confidence confidence) {
        return (int) Math.max(-1, Math.floor(mean - 0.5 - confidence.deviations() * Math.sqrt(variance)));
    }
}

package dev.cyclescope.internal.measure;

import dev.cyclescope.measure.Stats;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/// The values of one column: each distinct one, in rising order, and how often it came.
public final class Distribution {
    private long[] values = new long[64];
    /// For each value, how many were no greater.
    private long[] ranks = new long[64];

    private int distinct;
    private double sum;

    /// Values must be added in rising order.
    public void add(long value, long times) {
        if (times <= 0) {
            return;
        }
        long rank = count() + times;
        if (distinct == 0 || values[distinct - 1] != value) {
            if (distinct == values.length) {
                values = Arrays.copyOf(values, distinct + distinct / 2);
                ranks = Arrays.copyOf(ranks, values.length);
            }
            values[distinct++] = value;
        }
        ranks[distinct - 1] = rank;
        sum += (double) value * (double) times;
    }

    /// For values that were rounded, whose true sum is known.
    void correctSum(double exact) {
        sum = exact;
    }

    public long count() {
        return distinct == 0 ? 0 : ranks[distinct - 1];
    }

    double sum() {
        return sum;
    }

    /// The least value that `percent` of them do not exceed; 0 if there are none.
    public long percentile(double percent) {
        // Less a hair, so that 99.9% of 1,000 is 999 and not the double just above it.
        long rank = Math.max(1, (long) Math.ceil(percent / 100 * (double) count() - 1e-7));
        int index = Arrays.binarySearch(ranks, 0, distinct, rank);
        return distinct == 0 ? 0 : values[index < 0 ? -index - 1 : index];
    }

    long countUpTo(long value) {
        int above = firstAbove(value);
        return above == 0 ? 0 : ranks[above - 1];
    }

    /// The sum of `value - base` over the values above `limit`.
    double excessOver(long base, long limit) {
        double excess = 0;
        for (int i = firstAbove(limit); i < distinct; i++) {
            excess += (double) (values[i] - base) * (double) (ranks[i] - (i == 0 ? 0 : ranks[i - 1]));
        }
        return excess;
    }

    private int firstAbove(long value) {
        int index = Arrays.binarySearch(values, 0, distinct, value);
        return index < 0 ? -index - 1 : index + 1;
    }

    /// The values less `baseline`, and no less than zero, times `scale`.
    Stats stats(long baseline, double scale) {
        LongUnaryOperator net = gross -> Math.round((double) Math.max(0, gross - baseline) * scale);
        long min = net.applyAsLong(percentile(0));
        long max = net.applyAsLong(percentile(100));
        double netSum =
                percentile(0) >= baseline ? sum - (double) baseline * (double) count() : excessOver(baseline, baseline);
        return new Stats(
                count(),
                min,
                net.applyAsLong(percentile(50)),
                net.applyAsLong(percentile(99)),
                net.applyAsLong(percentile(99.9)),
                max,
                Math.clamp(netSum * scale / (double) count(), (double) min, (double) max));
    }
}

package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.counting.Region;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import org.HdrHistogram.Histogram;

/// One column of an [Interval]. Small values, whose iterations would feel any cost, are just counted in a table.
final class Column {
    private static final int TABLE_SIZE = 1 << 14;
    /// Days of ticks. Greater values count as this in the percentiles.
    private static final long HIGHEST = 1L << 50;

    private static final int SIGNIFICANT_DIGITS = 3;

    private final long[] small = new long[TABLE_SIZE];
    private final Histogram large = new Histogram(HIGHEST, SIGNIFICANT_DIGITS);
    private LongSummaryStatistics exact = new LongSummaryStatistics();

    void add(long value) {
        if (value >= 0 && value < TABLE_SIZE) {
            small[(int) value & (TABLE_SIZE - 1)]++;
        } else if (value != Region.MISSING) {
            large.recordValue(Math.min(value, HIGHEST));
            exact.accept(value);
        }
    }

    void clear() {
        Arrays.fill(small, 0);
        large.reset();
        exact = new LongSummaryStatistics();
    }

    /// The extremes and the sum are exact, and the rest is within 0.1%.
    Distribution distribution() {
        var distribution = new Distribution();
        for (int value = 0; value < TABLE_SIZE; value++) {
            distribution.add(value, small[value]);
        }
        long below = distribution.count();
        double sum = distribution.sum() + (double) exact.getSum();
        distribution.add(exact.getMin(), Math.min(1, exact.getCount()));
        for (var bucket : large.recordedValues()) {
            long value = large.medianEquivalentValue(bucket.getValueIteratedTo());
            long rank = below + Math.min(bucket.getTotalCountToThisValue(), exact.getCount() - 1);
            distribution.add(Math.clamp(value, exact.getMin(), exact.getMax()), rank - distribution.count());
        }
        distribution.add(exact.getMax(), below + exact.getCount() - distribution.count());
        distribution.correctSum(sum);
        return distribution;
    }
}

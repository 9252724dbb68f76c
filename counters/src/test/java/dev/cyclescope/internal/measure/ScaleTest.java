package dev.cyclescope.internal.measure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.internal.counting.Baseline;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.Slow;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScaleTest {
    private static final Scale SCALE = new Scale(new Baseline(100, new long[0]), 0.5, 13);

    private static Distribution of(long... valuesAndCounts) {
        var distribution = new Distribution();
        for (int i = 0; i < valuesAndCounts.length; i += 2) {
            distribution.add(valuesAndCounts[i], valuesAndCounts[i + 1]);
        }
        return distribution;
    }

    @ParameterizedTest
    @CsvSource({"200,200,200,160,160", "800,30,30,30,30", "30,30,30,30,800", "10,10,880,10,10"})
    void theDefaultCatchesMildOutliersButNotTheBulk(long a, long b, long c, long d, long e) {
        Distribution ticks = of(286, a, 299, b, 312, c, 325, d, 338, e, 400, 50, 700, 29, 2288, 1);
        assertThat(SCALE.threshold(new Slow.Outliers(), ticks)).isBetween(338L, 399L);
    }

    @Test
    void theDefaultHoldsWhenAFifthAreSlow() {
        assertThat(SCALE.threshold(new Slow.Outliers(), of(300, 800, 50_000, 200)))
                .isBetween(300L, 1000L);
    }

    @Test
    void otherRulesApplyToNetTimes() {
        Distribution ticks = of(300, 990, 900, 10);
        assertThat(SCALE.threshold(new Slow.TimesMedian(3), ticks)).isEqualTo(700);
        assertThat(SCALE.threshold(new Slow.Over(Duration.ofNanos(1000)), ticks))
                .isEqualTo(2100);
        assertThat(SCALE.threshold(new Slow.AbovePercentile(99), ticks)).isEqualTo(300);
    }

    @Test
    void theHistogramHoldsEveryIterationOnce() {
        List<Report.Bin> bins = SCALE.histogram(of(90, 5, 286, 500, 298, 7, 299, 300, 1L << 40, 1));
        assertThat(bins).extracting(Report.Bin::iterations).containsExactly(5L, 500L, 307L, 1L);
    }
}

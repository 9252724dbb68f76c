package dev.cyclescope.measure;

import java.time.Duration;

/// Which iterations count as slow.
public sealed interface Slow {
    /// The default: those a little above the bulk, allowing for its spread and for the clock's step.
    record Outliers() implements Slow {}

    /// Those that take longer than `limit`.
    record Over(Duration limit) implements Slow {
        public Over {
            if (limit.isNegative() || limit.toDays() > 365) {
                throw new IllegalArgumentException("the limit must be between zero and a year, not " + limit);
            }
        }
    }

    /// Those that take more than `factor` times the median.
    record TimesMedian(double factor) implements Slow {
        public TimesMedian {
            if (!(factor >= 1 && factor <= 1e6)) {
                throw new IllegalArgumentException("the multiple must be between 1 and a million, not " + factor);
            }
        }
    }

    /// Those that take longer than this percentile, such as 99.9.
    record AbovePercentile(double percent) implements Slow {
        public AbovePercentile {
            if (!(percent > 0 && percent < 100)) {
                throw new IllegalArgumentException("the percentile must be between 0 and 100, not " + percent);
            }
        }
    }
}

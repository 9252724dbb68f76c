package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.counting.Baseline;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.Slow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/// Turns gross ticks and counts into what users see.
///
/// @param stepTicks the clock's resolution
public record Scale(Baseline baseline, double nanosPerTick, long stepTicks) {
    private static final int NOISE_STEPS = 4;
    private static final int BINS_PER_DOUBLING = 8;

    public long nanos(long grossTicks) {
        return Math.round((double) baseline.netTicks(grossTicks) * nanosPerTick);
    }

    /// The gross ticks above which an iteration is slow.
    public long threshold(Slow rule, Distribution ticks) {
        long netMedian = Math.max(stepTicks, baseline.netTicks(ticks.percentile(50)));
        return switch (rule) {
            case Slow.Over(Duration limit) -> baseline.ticks() + (long) ((double) limit.toNanos() / nanosPerTick);
            case Slow.TimesMedian(double factor) -> baseline.ticks() + (long) ((double) netMedian * factor);
            case Slow.AbovePercentile(double percent) -> ticks.percentile(percent);
            case Slow.Outliers _ -> outliers(ticks);
        };
    }

    /// A little above the bulk. The second bound holds when more than a tenth are slow, and so p90 itself is.
    private long outliers(Distribution ticks) {
        long median = ticks.percentile(50);
        long noise = NOISE_STEPS * stepTicks;
        long aboveBulk = ticks.percentile(90) + Math.max(noise, median * 15 / 100);
        long spread = 4 * (median - ticks.percentile(10));
        return Math.min(aboveBulk, median + Math.max(noise, Math.max(median / 2, spread)));
    }

    /// Bins that widen with the time, and are never narrower than the clock's step. Empty ones are left out.
    List<Report.Bin> histogram(Distribution ticks) {
        var bins = new ArrayList<Report.Bin>();
        long step = Math.max(stepTicks, (long) Math.ceil(1 / nanosPerTick));
        long counted = 0;
        for (long from = baseline.netTicks(ticks.percentile(0)); counted < ticks.count(); ) {
            long to = from + Math.max(1, from / BINS_PER_DOUBLING / step) * step;
            // Half a step short of the edge, since readings a step apart may be a tick out.
            long upTo = ticks.countUpTo(baseline.ticks() + to - 1 - step / 2);
            if (upTo > counted) {
                bins.add(new Report.Bin(nanos(baseline.ticks() + from), nanos(baseline.ticks() + to), upTo - counted));
            }
            counted = upTo;
            from = to;
        }
        return bins;
    }
}

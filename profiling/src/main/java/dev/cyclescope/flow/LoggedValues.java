package dev.cyclescope.flow;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/// How often, how regularly and from where a program wrote values to its trace.
public final class LoggedValues {
    private static final int SIGNIFICANT_DIGITS = 3;
    private static final int MAX_SITES = 1 << 16;

    /// The distances from each value to its thread's next, where no gap lies between them. They are in the unit of the
    /// trace's clock, or in instructions if it has none. The two percentiles are right to three digits.
    public record Intervals(long count, long least, long median, long percentile99, long greatest, double mean) {}

    /// An instruction that wrote values.
    ///
    /// @param ip 0 if the trace does not tell
    public record Site(long ip, TracedFunction function, long count) {}

    private record Place(CodeSpace code, long ip) {}

    private static final class Tally {
        final TracedFunction function;
        long count;

        Tally(TracedFunction function) {
            this.function = function;
        }
    }

    private final Map<Place, Tally> sites = new HashMap<>();
    private @Nullable Histogram intervals;
    private long count;
    private long least = Long.MAX_VALUE;
    private long greatest;
    private double sum;

    LoggedValues() {}

    Series newSeries() {
        return new Series();
    }

    /// The values of one thread.
    final class Series {
        private long previous = FlowSink.NO_TIME;

        void add(FlowEvent.Value value, CodeSpace code, long position) {
            count++;
            var place = new Place(code, value.ip());
            sites.computeIfAbsent(
                            sites.size() < MAX_SITES || sites.containsKey(place) ? place : new Place(code, 0),
                            key -> new Tally(code.functionAt(key.ip)))
                    .count++;
            if (previous != FlowSink.NO_TIME) {
                addInterval(position - previous);
            }
            previous = position;
        }

        void interrupt() {
            previous = FlowSink.NO_TIME;
        }
    }

    private void addInterval(long interval) {
        if (intervals == null) {
            intervals = new Histogram(Long.MAX_VALUE, SIGNIFICANT_DIGITS);
        }
        intervals.recordValue(interval);
        least = Math.min(least, interval);
        greatest = Math.max(greatest, interval);
        sum += (double) interval;
    }

    public long count() {
        return count;
    }

    /// Empty if no two values follow each other, or nothing lies between any, as with neither time nor branches.
    public Optional<Intervals> intervals() {
        return Optional.ofNullable(greatest == 0 ? null : intervals)
                .map(all -> new Intervals(
                        all.getTotalCount(),
                        least,
                        Math.min(greatest, all.getValueAtPercentile(50)),
                        Math.min(greatest, all.getValueAtPercentile(99)),
                        greatest,
                        sum / (double) all.getTotalCount()));
    }

    /// The busiest first.
    public List<Site> sites() {
        var all = new ArrayList<Site>();
        sites.forEach((place, tally) -> all.add(new Site(place.ip, tally.function, tally.count)));
        all.sort(Comparator.comparingLong(Site::count).reversed().thenComparingLong(Site::ip));
        return all;
    }
}

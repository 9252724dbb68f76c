package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Blame;
import dev.cyclescope.internal.causes.Evidence;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.CauseGroup;
import dev.cyclescope.measure.SlowIteration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/// The slow iterations, summed by their main cause.
final class Tally {
    private static final class Sum {
        final Map<String, Long> kinds = new HashMap<>();
        long iterations;
        long excessNanos;
        long worstTicks = -1;
        int worst;
    }

    private record Ranked(long ticks, int position) {}

    private final Sum[] sums =
            Stream.generate(Sum::new).limit(Cause.values().length).toArray(Sum[]::new);
    private final PriorityQueue<Ranked> slowest = new PriorityQueue<>(Comparator.comparingLong(Ranked::ticks));
    private final int mostListed;
    private final Medians unexplained;
    private long listAboveTicks = -1;

    Tally(Rows slow, Blame blame, Evidence evidence, int mostListed) {
        this.mostListed = mostListed;
        Row row = slow.newRow();
        unexplained = new Medians(row.values.length);
        for (int position = 0; position < slow.size(); position++) {
            slow.read(position, row);
            Cause cause = blame.weigh(row);
            add(sums[cause.ordinal()], row, position, blame.excessNanos(), evidence.kind(cause, row));
            if (cause == Cause.UNEXPLAINED && row.values.length > 1) {
                unexplained.add(row);
            }
        }
    }

    private void add(Sum sum, Row row, int position, long excessNanos, String kind) {
        sum.iterations++;
        sum.excessNanos += excessNanos;
        if (!kind.isEmpty()) {
            sum.kinds.merge(kind, 1L, Long::sum);
        }
        if (row.ticks() > sum.worstTicks) {
            sum.worstTicks = row.ticks();
            sum.worst = position;
        }
        if (row.ticks() > listAboveTicks) {
            slowest.add(new Ranked(row.ticks(), position));
            if (slowest.size() > mostListed) {
                listAboveTicks = slowest.remove().ticks();
            }
        }
    }

    /// The greatest share first.
    List<CauseGroup> groups(List<SlowIteration> slow) {
        double total = Math.max(
                1,
                Arrays.stream(sums).mapToDouble(sum -> (double) sum.excessNanos).sum());
        var groups = new ArrayList<CauseGroup>();
        for (Cause cause : Cause.values()) {
            Sum sum = sums[cause.ordinal()];
            if (sum.iterations > 0) {
                groups.add(new CauseGroup(
                        cause,
                        sum.iterations,
                        sum.excessNanos,
                        (double) sum.excessNanos / total,
                        commonestFirst(sum.kinds),
                        slow.get(sum.worst)));
            }
        }
        groups.sort(Comparator.comparingLong(CauseGroup::excessNanos).reversed());
        return groups;
    }

    static Map<String, Long> commonestFirst(Map<String, Long> kinds) {
        var sorted = new LinkedHashMap<String, Long>();
        kinds.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .forEach(kind -> sorted.put(kind.getKey(), kind.getValue()));
        return sorted;
    }

    /// In the order that they ran.
    List<SlowIteration> slowest(List<SlowIteration> slow) {
        return slowest.stream().map(Ranked::position).sorted().map(slow::get).toList();
    }

    /// The counts of a middling unexplained iteration.
    Row unexplainedMedians() {
        return unexplained.toRow();
    }
}

package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Blame;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.measure.Cause;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/// Finds the beat in stalls that come regularly, such as the timer tick's, among others that do not.
final class Rhythm {
    private static final int FEWEST_BEATS = 4;
    private static final int DEVIATIONS = 5;
    /// A beat may be early or late by one part in this many.
    private static final int LEEWAY = 50;
    /// Candidates are the gaps from a stall to this many that follow it.
    private static final int NEIGHBOURS = 8;

    private static final int MOST_SAMPLED = 1000;

    private Rhythm() {}

    static Map<Cause, Long> ofEachCause(Rows stalls, Blame blame, long spanTicks, double nanosPerTick) {
        var starts = new EnumMap<Cause, LongStream.Builder>(Cause.class);
        Row row = stalls.newRow();
        for (int position = 0; position < stalls.size(); position++) {
            stalls.read(position, row);
            starts.computeIfAbsent(blame.weigh(row), _ -> LongStream.builder()).add(row.startTicks);
        }
        var periods = new EnumMap<Cause, Long>(Cause.class);
        starts.forEach((cause, times) -> period(times.build().toArray(), spanTicks)
                .ifPresent(ticks -> periods.put(cause, Math.round((double) ticks * nanosPerTick))));
        return Collections.unmodifiableMap(periods);
    }

    /// The shortest period at which at least half of the beats in `span` came, and far more than chance would bring.
    ///
    /// @param starts in rising order
    static OptionalLong period(long[] starts, long span) {
        int stride = Math.max(1, starts.length / MOST_SAMPLED);
        long[] gaps = IntStream.iterate(0, from -> from < starts.length, from -> from + stride)
                .mapToObj(from -> IntStream.range(from + 1, Math.min(starts.length, from + 1 + NEIGHBOURS))
                        .mapToLong(to -> starts[to] - starts[from]))
                .flatMapToLong(ofOneStall -> ofOneStall)
                .sorted()
                .toArray();
        for (int low = 0; low < gaps.length; low++) {
            long gap = gaps[low];
            int near = near(gaps, low);
            // What the windows to either side hold came by chance, as does what an even rain of stalls would bring.
            int around = firstAtLeast(gaps, gap + 6 * gap / LEEWAY) - firstAtLeast(gaps, gap - 4 * gap / LEEWAY) - near;
            double evenly = 2.0 * (double) gap / LEEWAY / (double) span * starts.length * starts.length / stride;
            double chance = Math.max(around / 4.0, evenly);
            if (near >= 3 * chance
                    && near >= FEWEST_BEATS + chance + DEVIATIONS * Math.sqrt(chance)
                    && (near - chance) * stride * (double) gap * 2 >= (double) span) {
                int densest = IntStream.range(low, low + near)
                        .boxed()
                        .max(Comparator.comparingInt(from -> near(gaps, from)))
                        .orElseThrow();
                return OptionalLong.of(gaps[densest + near(gaps, densest) / 2]);
            }
        }
        return OptionalLong.empty();
    }

    /// How many gaps, from the one at `low` on, are within the leeway of one period.
    private static int near(long[] gaps, int low) {
        return firstAtLeast(gaps, gaps[low] + 2 * gaps[low] / LEEWAY + 1) - low;
    }

    private static int firstAtLeast(long[] sorted, long value) {
        int index = Arrays.binarySearch(sorted, value);
        while (index > 0 && sorted[index - 1] == value) {
            index--;
        }
        return index < 0 ? -index - 1 : index;
    }
}

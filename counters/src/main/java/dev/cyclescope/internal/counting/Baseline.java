package dev.cyclescope.internal.counting;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Count;
import dev.cyclescope.counters.Reading;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;

/// What an empty region takes: the median of many, for the time and for each event.
public final class Baseline {
    private static final int SAMPLES = 1001;
    /// Where reading takes system calls, this many will do once they have taken this long.
    private static final int FEWEST_SAMPLES = 101;

    private static final long ENOUGH_NANOS = 50_000;
    private static final int MOST_TRIES = 1_000_000;

    private final long ticks;
    private final long[] counts;

    public Baseline(long ticks, long[] counts) {
        this.ticks = ticks;
        this.counts = counts.clone();
    }

    /// @param empty opens and closes `region` with nothing in between
    public static Baseline of(Region region, Runnable empty) {
        long[] ticks = new long[SAMPLES];
        long[][] counts = new long[region.events()][SAMPLES];
        int taken = 0;
        long start = System.nanoTime();
        for (int tries = 0; taken < SAMPLES && tries < MOST_TRIES; tries++) {
            if (taken == FEWEST_SAMPLES && System.nanoTime() - start > ENOUGH_NANOS) {
                break;
            }
            empty.run();
            ticks[taken] = region.ticks();
            for (int event = 0; event < counts.length; event++) {
                counts[event][taken] = region.count(event);
            }
            taken += region.coverage() == 1 ? 1 : 0;
        }
        int usable = taken;
        if (usable == 0) {
            throw new CyclescopeException("the events no longer get on the hardware; stop other profilers");
        }
        return new Baseline(
                median(ticks, usable),
                Arrays.stream(counts)
                        .mapToLong(values -> median(values, usable))
                        .toArray());
    }

    private static long median(long[] values, int length) {
        Arrays.sort(values, 0, length);
        return values[length / 2];
    }

    public long ticks() {
        return ticks;
    }

    public long count(int event) {
        return counts[event];
    }

    /// The same figures for users, with the events' `names`.
    public Reading toReading(List<String> names, double nanosPerTick) {
        var named = new LinkedHashMap<String, Count>();
        for (int event = 0; event < counts.length; event++) {
            named.put(names.get(event), new Count.Counted(counts[event]));
        }
        return new Reading(Math.round((double) ticks * nanosPerTick), named);
    }

    public long netTicks(long gross) {
        return Math.max(0, gross - ticks);
    }

    public long net(int event, long gross) {
        return Math.max(0, gross - counts[event]);
    }
}

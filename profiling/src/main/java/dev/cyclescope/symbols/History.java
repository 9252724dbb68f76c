package dev.cyclescope.symbols;

import dev.cyclescope.internal.perfdata.Order;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// A value as it changed over time.
final class History<T> {
    private final List<T> values = new ArrayList<>(1);
    private long[] times = new long[1];

    /// `first` holds from the beginning.
    History(T first) {
        values.add(first);
    }

    /// A time before the last change counts as the time of that change.
    void set(long time, T value) {
        int count = values.size();
        if (time <= times[count - 1]) {
            values.set(count - 1, value);
            return;
        }
        times = count == times.length ? Arrays.copyOf(times, 2 * count) : times;
        times[count] = time;
        values.add(value);
    }

    T latest() {
        return values.getLast();
    }

    /// The number of the version that holds at a time, which is the latest if the time is
    /// [dev.cyclescope.perfdata.Records#ABSENT].
    int version(long time) {
        return Order.floor(times, values.size(), time);
    }

    T get(int version) {
        return values.get(version);
    }

    long since(int version) {
        return times[version];
    }

    long until(int version) {
        return version + 1 < values.size() ? times[version + 1] : Long.MAX_VALUE;
    }
}

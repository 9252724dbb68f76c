package dev.cyclescope.internal.pt;

import dev.cyclescope.internal.flow.AddressMap;
import java.util.Arrays;
import org.agrona.collections.LongLongConsumer;

/// How often each of some keys has been seen.
final class TargetCounts {
    private final AddressMap places = new AddressMap();
    /// Each key, and then its count, at an odd place.
    private long[] counts = new long[64];

    private int size;

    void countAll(long[] keys, int from, int to) {
        for (int at = from; at < to; at++) {
            int place = places.get(keys[at]);
            if (place == AddressMap.ABSENT) {
                place = add(keys[at]);
            }
            counts[place]++;
        }
    }

    private int add(long key) {
        if (size == counts.length) {
            counts = Arrays.copyOf(counts, 2 * size);
        }
        counts[size] = key;
        size += 2;
        places.put(key, size - 1);
        return size - 1;
    }

    void forEach(LongLongConsumer keyAndCount) {
        for (int place = 0; place < size; place += 2) {
            keyAndCount.accept(counts[place], counts[place + 1]);
        }
    }
}

package dev.cyclescope.profile;

import java.util.Arrays;

/// Numbers distinct triples of longs from 0, without allocating for each.
final class Triples {
    private long[] keys = new long[3 * 64];
    /// An open hash table of the numbers, each stored plus one.
    private int[] slots = new int[128];

    private int size;

    int number(long first, long second, long third) {
        int slot = slotOf(first, second, third);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        keys[3 * size] = first;
        keys[3 * size + 1] = second;
        keys[3 * size + 2] = third;
        slots[slot] = ++size;
        if (3 * size == keys.length) {
            keys = Arrays.copyOf(keys, 2 * keys.length);
            slots = new int[4 * size];
            for (int i = 0; i < size; i++) {
                slots[slotOf(keys[3 * i], keys[3 * i + 1], keys[3 * i + 2])] = i + 1;
            }
        }
        return size - 1;
    }

    private int slotOf(long first, long second, long third) {
        long mixer = 0x9E3779B97F4A7C15L;
        int mask = slots.length - 1;
        int slot = (int) ((((first * mixer + second) * mixer + third) * mixer) >>> 33) & mask;
        for (int at;
                (at = 3 * (slots[slot] - 1)) >= 0
                        && (keys[at] != first || keys[at + 1] != second || keys[at + 2] != third); ) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}

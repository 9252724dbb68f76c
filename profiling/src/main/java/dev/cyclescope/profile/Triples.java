package dev.cyclescope.profile;

import java.util.Arrays;

/// Numbers distinct triples of longs from 0, without allocating for each.
final class Triples {
    private long[] keys = new long[3 * 64];
    /// An open hash table of `hash | number + 1`. With the hash there, a wrong slot costs no second cache miss.
    private long[] slots = new long[128];

    private int size;

    int number(long first, long second, long third) {
        long mixer = 0x9E3779B97F4A7C15L;
        long hash = (((first * mixer + second) * mixer + third) * mixer) >>> 32;
        int slot = firstSlot(hash);
        for (; slots[slot] != 0; slot = next(slot)) {
            int number = (int) slots[slot] - 1;
            int at = 3 * number;
            if (slots[slot] >>> 32 == hash && keys[at] == first && keys[at + 1] == second && keys[at + 2] == third) {
                return number;
            }
        }
        keys[3 * size] = first;
        keys[3 * size + 1] = second;
        keys[3 * size + 2] = third;
        slots[slot] = (hash << 32) | ++size;
        if (3 * size == keys.length) {
            grow();
        }
        return size - 1;
    }

    /// By the hash's high bits, so that growing writes the slots in order.
    private int firstSlot(long hash) {
        return (int) ((hash * slots.length) >>> 32);
    }

    private int next(int slot) {
        return (slot + 1) & (slots.length - 1);
    }

    private void grow() {
        keys = Arrays.copyOf(keys, 2 * keys.length);
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long entry : old) {
            if (entry != 0) {
                int slot = firstSlot(entry >>> 32);
                while (slots[slot] != 0) {
                    slot = next(slot);
                }
                slots[slot] = entry;
            }
        }
    }
}

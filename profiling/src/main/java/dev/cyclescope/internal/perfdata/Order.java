package dev.cyclescope.internal.perfdata;

/// Sorts by long keys without boxing. A radix sort's small loops are compiled within the first milliseconds of a run.
public final class Order {
    private static final int DIGIT_BITS = 11;
    private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

    private Order() {}

    /// The indexes of the first `count` keys, by unsigned key. Equal keys keep their order.
    public static int[] of(long[] keys, int count) {
        int[] order = new int[count];
        long differing = 0;
        boolean sorted = true;
        for (int i = 1; i < count; i++) {
            order[i] = i;
            differing |= keys[i] ^ keys[0];
            sorted &= keys[i - 1] + Long.MIN_VALUE <= keys[i] + Long.MIN_VALUE;
        }
        int[] spare = new int[sorted ? 0 : count];
        for (int shift = 0; !sorted && shift < Long.SIZE; shift += DIGIT_BITS) {
            if (((differing >>> shift) & DIGIT_MASK) != 0) {
                byDigit(keys, shift, order, spare);
                int[] previous = order;
                order = spare;
                spare = previous;
            }
        }
        return order;
    }

    private static void byDigit(long[] keys, int shift, int[] from, int[] to) {
        int[] next = new int[DIGIT_MASK + 2];
        for (int i = 0; i < from.length; i++) {
            next[((int) (keys[i] >>> shift) & DIGIT_MASK) + 1]++;
        }
        for (int digit = 1; digit < next.length; digit++) {
            next[digit] += next[digit - 1];
        }
        for (int index : from) {
            to[next[(int) (keys[index] >>> shift) & DIGIT_MASK]++] = index;
        }
    }

    /// The last of the first `count` unsigned, ascending keys that is at most `key`; -1 if there is none.
    public static int floor(long[] keys, int count, long key) {
        int low = 0;
        int high = count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (keys[middle] + Long.MIN_VALUE <= key + Long.MIN_VALUE) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low - 1;
    }
}

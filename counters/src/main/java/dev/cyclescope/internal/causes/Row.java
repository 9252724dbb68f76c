package dev.cyclescope.internal.causes;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/// All that is known of one iteration. It is reused, so that recording allocates nothing.
public final class Row {
    /// The column of the time; the events follow it.
    public static final int TICKS = 0;

    /// Gross, and [Region#MISSING] for an event that was not counted.
    public final long[] values;

    public long iteration;
    public long startTicks;
    public long tag;

    private final long[] signs = new long[Sign.COUNT];
    // A bit for each sign that is not 0. The others' words are stale.
    private int present;

    public Row(int columns) {
        values = new long[columns];
    }

    public long ticks() {
        return values[TICKS];
    }

    public long get(Sign sign) {
        return has(sign) ? signs[sign.ordinal()] : 0;
    }

    public boolean has(Sign sign) {
        return (present & 1 << sign.ordinal()) != 0;
    }

    public void set(Sign sign, long value) {
        int bit = 1 << sign.ordinal();
        signs[sign.ordinal()] = value;
        present = value == 0 ? present & ~bit : present | bit;
    }

    public void add(Sign sign, long amount) {
        set(sign, get(sign) + amount);
    }

    /// Whether there is no sign at all.
    public boolean isQuiet() {
        return present == 0;
    }

    public void clearSigns() {
        present = 0;
    }

    /// Writes a mask and the signs that are present, and returns the next free index.
    public int packSigns(MemorySegment words, int index) {
        int next = index;
        words.setAtIndex(JAVA_LONG, next++, present);
        for (int left = present; left != 0; left &= left - 1) {
            words.setAtIndex(JAVA_LONG, next++, signs[Integer.numberOfTrailingZeros(left)]);
        }
        return next;
    }

    public void unpackSigns(MemorySegment words, int index) {
        int next = index;
        present = (int) words.getAtIndex(JAVA_LONG, next++);
        for (int left = present; left != 0; left &= left - 1) {
            signs[Integer.numberOfTrailingZeros(left)] = words.getAtIndex(JAVA_LONG, next++);
        }
    }

    public void copy(Row other) {
        iteration = other.iteration;
        startTicks = other.startTicks;
        tag = other.tag;
        present = other.present;
        System.arraycopy(other.values, 0, values, 0, values.length);
        System.arraycopy(other.signs, 0, signs, 0, signs.length);
    }
}

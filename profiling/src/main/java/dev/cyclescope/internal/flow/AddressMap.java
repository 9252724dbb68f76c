package dev.cyclescope.internal.flow;

/// From addresses to positive numbers, with each key beside its value so that a lookup touches one cache line.
public final class AddressMap {
    public static final int ABSENT = 0;
    private static final long GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15L;

    private long[] slots = new long[2 * 256];
    private int size;

    public int get(long address) {
        long[] table = slots;
        return (int) table[slotOf(table, address) + 1];
    }

    /// The address must be new.
    public void put(long address, int value) {
        if (4 * ++size > slots.length) {
            long[] old = slots;
            slots = new long[2 * old.length];
            for (int slot = 0; slot < old.length; slot += 2) {
                if (old[slot + 1] != ABSENT) {
                    store(old[slot], old[slot + 1]);
                }
            }
        }
        store(address, value);
    }

    private void store(long address, long value) {
        int slot = slotOf(slots, address);
        slots[slot] = address;
        slots[slot + 1] = value;
    }

    private static int slotOf(long[] table, long address) {
        int mask = table.length - 2;
        int slot = (int) ((address * GOLDEN_RATIO) >>> 36) & mask;
        while (table[slot] != address && table[slot + 1] != ABSENT) {
            slot = (slot + 2) & mask;
        }
        return slot;
    }
}

package dev.cyclescope.symbols;

import java.util.function.ToIntFunction;

/// Remembers a number for each address, such as that of its function, for as long as the same thing is there.
///
/// An entry serves all of a function's addresses in one block of code. Where functions share a block, the later ones
/// get entries by address. It is for one thread, and grows with its misses, up to 10 MiB.
public final class AddressCache {
    private static final int BLOCK_BITS = 8;
    private static final int MOST_ENTRIES = 1 << 18;

    private static final int FROM = 0;
    private static final int TO = 1;
    private static final int GENERATION_AND_NUMBER = 2;
    private static final int SINCE = 3;
    private static final int UNTIL = 4;
    private static final int WORDS = 5;

    private final ToIntFunction<Location> numbering;
    private int capacity = 256;
    private long[] entries = new long[WORDS * capacity];
    private int misses;
    private int last;

    public AddressCache(ToIntFunction<Location> numbering) {
        this.numbering = numbering;
    }

    public int get(AddressSpace space, long address, long time) {
        int generation = space.generation();
        long moment = Math.min(time & Long.MAX_VALUE, Long.MAX_VALUE - 1);
        int at = slot(address >>> BLOCK_BITS, generation);
        if (!holds(at, address, generation, moment)) {
            at = slot(address, generation);
            if (!holds(at, address, generation, moment)) {
                at = fill(space, address, time);
            }
        }
        last = at;
        return (int) entries[at + GENERATION_AND_NUMBER];
    }

    /// When the latest answer begins to hold.
    public long since() {
        return entries[last + SINCE];
    }

    public long until() {
        return entries[last + UNTIL];
    }

    private int slot(long key, int generation) {
        return WORDS * ((int) (((key + ((long) generation << 40)) * 0x9E3779B97F4A7C15L) >>> 46) & (capacity - 1));
    }

    private boolean holds(int at, long address, int generation, long moment) {
        return Ranges.less(address - entries[at + FROM], entries[at + TO] - entries[at + FROM])
                && (int) (entries[at + GENERATION_AND_NUMBER] >>> 32) == generation
                && moment >= entries[at + SINCE]
                && moment < entries[at + UNTIL];
    }

    private int fill(AddressSpace space, long address, long time) {
        if (++misses > capacity / 8 && capacity < MOST_ENTRIES) {
            capacity = Math.min(16 * capacity, MOST_ENTRIES);
            entries = new long[WORDS * capacity];
        }
        Location location = space.locate(address, time);
        int at = slot(address >>> BLOCK_BITS, space.generation());
        at = entries[at + UNTIL] == 0 ? at : slot(address, space.generation());
        entries[at + FROM] = location.from();
        entries[at + TO] = location.to();
        entries[at + GENERATION_AND_NUMBER] =
                ((long) space.generation() << 32) | Integer.toUnsignedLong(numbering.applyAsInt(location));
        entries[at + SINCE] = location.since();
        entries[at + UNTIL] = location.until();
        return at;
    }
}

package dev.cyclescope.symbols;

import java.util.function.ToIntFunction;

/// Remembers a number for each address, such as that of its function, for as long as the same thing is there.
///
/// It is for one thread. It grows with its misses, up to 8 MiB.
public final class AddressCache {
    private static final int WORDS = 4;
    private static final int MOST_ENTRIES = 1 << 18;

    private final ToIntFunction<Location> numbering;
    /// For each entry: the address, the generation and the number, since, and until.
    private long[] entries = new long[WORDS * 256];

    private int misses;
    private int last;

    public AddressCache(ToIntFunction<Location> numbering) {
        this.numbering = numbering;
    }

    public int get(AddressSpace space, long address, long time) {
        long moment = Math.min(time & Long.MAX_VALUE, Long.MAX_VALUE - 1);
        int at = slot(address, space.generation());
        if (entries[at] != address
                || (int) (entries[at + 1] >>> 32) != space.generation()
                || moment < entries[at + 2]
                || moment >= entries[at + 3]) {
            at = fill(space, address, time);
        }
        last = at;
        return (int) entries[at + 1];
    }

    /// When the latest answer begins to hold.
    public long since() {
        return entries[last + 2];
    }

    public long until() {
        return entries[last + 3];
    }

    private int slot(long address, int generation) {
        return (int) (((address + generation) * 0x9E3779B97F4A7C15L) >>> 40) & (entries.length - WORDS);
    }

    private int fill(AddressSpace space, long address, long time) {
        if (++misses > entries.length / WORDS / 2 && entries.length < WORDS * MOST_ENTRIES) {
            grow();
        }
        Location location = space.locate(address, time);
        int at = slot(address, space.generation());
        entries[at] = address;
        entries[at + 1] = ((long) space.generation() << 32) | Integer.toUnsignedLong(numbering.applyAsInt(location));
        entries[at + 2] = location.since();
        entries[at + 3] = location.until();
        return at;
    }

    private void grow() {
        long[] old = entries;
        entries = new long[4 * old.length];
        for (int at = 0; at < old.length; at += WORDS) {
            System.arraycopy(old, at, entries, slot(old[at], (int) (old[at + 1] >>> 32)), WORDS);
        }
    }
}

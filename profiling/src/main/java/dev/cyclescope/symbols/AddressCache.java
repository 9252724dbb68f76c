package dev.cyclescope.symbols;

import java.util.Arrays;
import java.util.function.ToIntFunction;

/// Remembers a number for each address, such as that of its function, for as long as the same thing is there.
///
/// An entry serves all of a function's addresses in one block of code. One that serves a single address, as in code
/// without names, is filed by that address. It is for one thread, and grows with its misses, up to 32 MiB.
public final class AddressCache {
    private static final int BLOCK_BITS = 10;
    private static final int MOST_ENTRIES = 1 << 19;
    private static final int MOST_PROBES = 64;
    private static final int NONE = 0;
    private static final int IN_BLOCK = (1 << BLOCK_BITS) - 1;
    private static final int ENTRY_MASK = (1 << 22) - 1;

    private static final int FROM = 0;
    private static final int LENGTH = 1;
    private static final int GENERATION_AND_NUMBER = 2;
    private static final int SINCE = 3;
    private static final int UNTIL = 4;
    private static final int SLOT = 5;
    private static final int WORDS = 6;

    private final ToIntFunction<Location> numbering;
    /// In the order of their first use, which keeps the hot ones together. The first is unused.
    private long[] entries = new long[WORDS * 256];
    /// An open hash table, at most half full. A slot tells enough to pass over the wrong entries without a cache miss:
    /// `hash | first and last offset in the block, 10 bits each | offset in entries`.
    private long[] slots = new long[2 * 256];

    private int end = WORDS;
    private int last;

    public AddressCache(ToIntFunction<Location> numbering) {
        this.numbering = numbering;
    }

    public int get(AddressSpace space, long address, long time) {
        int generation = space.generationAt(address);
        long moment = time < 0 || time == Long.MAX_VALUE ? Long.MAX_VALUE - 1 : time;
        int at = find(hash(address >>> BLOCK_BITS, generation), address, generation, moment);
        last = at != NONE ? at : findOrAdd(space, address, time, moment);
        return (int) entries[last + GENERATION_AND_NUMBER];
    }

    /// When the latest answer begins to hold.
    public long since() {
        return entries[last + SINCE];
    }

    public long until() {
        return entries[last + UNTIL];
    }

    private static int hash(long key, int generation) {
        return (int) (((key + ((long) generation << 40)) * 0x9E3779B97F4A7C15L) >>> 42);
    }

    private int find(int hash, long address, int generation, long moment) {
        int offset = (int) address & IN_BLOCK;
        for (int probe = 0; probe < MOST_PROBES; probe++) {
            long slot = slots[(hash + probe) & (slots.length - 1)];
            int at = (int) slot & ENTRY_MASK;
            if (at == NONE
                    || (slot >>> 42 == hash
                            && offset >= ((slot >>> 32) & IN_BLOCK)
                            && offset <= ((slot >>> 22) & IN_BLOCK)
                            && holds(at, address, generation, moment))) {
                return at;
            }
        }
        return NONE;
    }

    private boolean holds(int at, long address, int generation, long moment) {
        return address - entries[at + FROM] + Long.MIN_VALUE < entries[at + LENGTH] + Long.MIN_VALUE
                && (int) (entries[at + GENERATION_AND_NUMBER] >>> 32) == generation
                && moment >= entries[at + SINCE]
                && moment < entries[at + UNTIL];
    }

    private int findOrAdd(AddressSpace space, long address, long time, long moment) {
        int generation = space.generationAt(address);
        int at = find(hash(address, generation), address, generation, moment);
        if (at != NONE) {
            return at;
        }
        if (end == entries.length) {
            makeRoom();
        }
        Location location = space.locate(address, time);
        long length = location.to() - location.from();
        at = end;
        end += WORDS;
        entries[at + FROM] = location.from();
        entries[at + LENGTH] = length;
        entries[at + GENERATION_AND_NUMBER] =
                ((long) generation << 32) | Integer.toUnsignedLong(numbering.applyAsInt(location));
        entries[at + SINCE] = location.since();
        entries[at + UNTIL] = location.until();
        long hash = hash(length == 1 ? address : address >>> BLOCK_BITS, generation);
        long lowest = (location.from() ^ address) >>> BLOCK_BITS == 0 ? location.from() & IN_BLOCK : 0;
        long highest = (location.to() ^ address) >>> BLOCK_BITS == 0 ? (location.to() - 1) & IN_BLOCK : IN_BLOCK;
        entries[at + SLOT] = (hash << 42) | (lowest << 32) | (highest << 22) | at;
        file(at);
        return at;
    }

    /// Where all the slots within reach are taken, the entry replaces one of theirs.
    private void file(int at) {
        int hash = (int) (entries[at + SLOT] >>> 42);
        int probe = 0;
        while (probe < MOST_PROBES && slots[(hash + probe) & (slots.length - 1)] != NONE) {
            probe++;
        }
        slots[(hash + (probe < MOST_PROBES ? probe : at / WORDS % MOST_PROBES)) & (slots.length - 1)] =
                entries[at + SLOT];
    }

    private void makeRoom() {
        if (end == WORDS * MOST_ENTRIES) {
            end = WORDS;
        } else {
            entries = Arrays.copyOf(entries, 2 * end);
        }
        slots = new long[2 * entries.length / WORDS];
        for (int at = WORDS; at < end; at += WORDS) {
            file(at);
        }
    }
}

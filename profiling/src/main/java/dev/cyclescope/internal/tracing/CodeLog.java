package dev.cyclescope.internal.tracing;

import dev.cyclescope.internal.flow.SavedCode;
import dev.cyclescope.internal.perfdata.Packer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/// Builds the section that [SavedCode] reads, from looks at code that is in no file. Only what differs is kept.
public final class CodeLog {
    public static final int PAGE_BYTES = 4096;

    private static final int MOST_BYTES = 256 << 20;
    /// Changes this close together are one entry, since an instruction's bytes do not all change.
    private static final int JOINING_BYTES = 4;

    private static final byte[] ZEROS = new byte[PAGE_BYTES];

    private record Place(int pid, long address) {}

    private static final class Page {
        final byte[] bytes = new byte[PAGE_BYTES];
        final BitSet known = new BitSet();
    }

    private final Map<Place, Page> pages = new HashMap<>();
    private final Packer entries = new Packer();
    private boolean full;

    /// Takes a look at a whole page. What differs from the last look is unknown between the two.
    ///
    /// @param lastTime up to when the last look holds
    public void page(int pid, long address, byte[] bytes, int offset, long lastTime, long time) {
        var place = new Place(pid, address);
        Page page = pages.get(place);
        if (page == null) {
            if (!Arrays.equals(bytes, offset, offset + PAGE_BYTES, ZEROS, 0, PAGE_BYTES)) {
                page = new Page();
                System.arraycopy(bytes, offset, page.bytes, 0, PAGE_BYTES);
                pages.put(place, page);
                add(pid, address, time, time, page.bytes);
            }
            return;
        }
        for (int at = 0, same; ; ) {
            same = Arrays.mismatch(page.bytes, at, PAGE_BYTES, bytes, offset + at, offset + PAGE_BYTES);
            if (same < 0) {
                return;
            }
            int from = at + same;
            at = from + 1;
            for (int next = at; next < Math.min(at + JOINING_BYTES, PAGE_BYTES); next++) {
                at = page.bytes[next] != bytes[offset + next] ? next + 1 : at;
            }
            System.arraycopy(bytes, offset + from, page.bytes, from, at - from);
            add(pid, address + from, lastTime, time, Arrays.copyOfRange(page.bytes, from, at));
        }
    }

    /// Takes bytes that are about to run. Those never seen before have not run, so they can hold from the start.
    ///
    /// @param timeOfChange is asked only if they differ from earlier ones
    public void running(int pid, long address, byte[] bytes, LongSupplier timeOfChange) {
        boolean changed = false;
        int newFrom = -1;
        for (int i = 0; i <= bytes.length; i++) {
            boolean isNew = false;
            if (i < bytes.length) {
                Page page = pages.computeIfAbsent(new Place(pid, (address + i) & -PAGE_BYTES), _ -> new Page());
                int at = (int) ((address + i) & (PAGE_BYTES - 1));
                isNew = !page.known.get(at);
                changed |= !isNew && page.bytes[at] != bytes[i];
                page.known.set(at);
                page.bytes[at] = bytes[i];
            }
            if (isNew && newFrom < 0) {
                newFrom = i;
            } else if (!isNew && newFrom >= 0) {
                add(pid, address + newFrom, 0, 0, Arrays.copyOfRange(bytes, newFrom, i));
                newFrom = -1;
            }
        }
        if (changed) {
            long time = timeOfChange.getAsLong();
            add(pid, address, time, time, bytes);
        }
    }

    /// Nothing is known of these pages from `time` on.
    public void forget(int pid, long start, long end, long time) {
        if (pages.keySet().removeIf(place -> place.pid == pid && place.address >= start && place.address < end)) {
            entries.i64(pid, start, end - start, time, SavedCode.NEVER);
        }
    }

    private void add(int pid, long address, long unknownFrom, long since, byte[] bytes) {
        if (entries.size() < MOST_BYTES) {
            entries.i64(pid, address, bytes.length, unknownFrom, since).bytes(bytes);
        } else if (!full) {
            full = true;
            pages.keySet().stream()
                    .map(Place::pid)
                    .distinct()
                    .forEach(each -> entries.i64(each, 0, Long.MAX_VALUE, unknownFrom, SavedCode.NEVER));
        }
    }

    public boolean isFull() {
        return full;
    }

    byte[] toBytes() {
        return entries.toBytes();
    }
}

package dev.cyclescope.internal.flow;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.perfdata.Order;
import dev.cyclescope.perfdata.Feature;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.Records;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/// The code that a recording holds because it is in no file, as a JIT's is, through time.
///
/// The section is a list of entries, of which later ones win. Each is five words (pid, address, size, `unknownFrom`
/// and `since`), and then the bytes unless `since` is [#NEVER]:
///
///     ---- as earlier entries say ----|---- not known ----|---- these bytes ---->
///                                unknownFrom            since
public final class SavedCode {
    public static final long NEVER = Long.MAX_VALUE;

    private static final int PAGE_BITS = 12;
    private static final History NONE = new History();

    private record Entry(int number, long address, long size, long unknownFrom, long since, MemorySegment bytes) {}

    private final Map<Integer, History> byPid = new HashMap<>();

    public SavedCode(PerfData data) {
        var in = new Bytes(data.feature(Feature.SAVED_CODE).orElse(MemorySegment.NULL));
        try {
            for (int number = 0; in.remaining() > 0; number++) {
                long[] words = in.words(5);
                MemorySegment bytes = words[4] == NEVER ? MemorySegment.NULL : in.take(words[2]);
                byPid.computeIfAbsent((int) words[0], _ -> new History())
                        .add(new Entry(number, words[1], words[2], words[3], words[4], bytes));
            }
        } catch (IndexOutOfBoundsException _) {
            throw new CyclescopeException(data.name() + " is damaged: its saved code is cut short");
        }
        byPid.values().forEach(History::seal);
    }

    /// @param time [Records#ABSENT] for the code that never changed
    public Epoch at(int pid, long time) {
        History history = byPid.getOrDefault(pid, NONE);
        long[] changes = history.changes;
        if (time < 0 && changes.length > 1) {
            return new Epoch(history, Records.ABSENT);
        }
        return new Epoch(history, changes[Order.floor(changes, changes.length, Math.max(0, time))]);
    }

    public boolean changes(int pid) {
        return byPid.getOrDefault(pid, NONE).changes.length > 1;
    }

    /// One process's entries.
    public static final class History {
        private final Map<Long, List<Entry>> byPage = new HashMap<>();
        /// Those without bytes, which may span any number of pages.
        private final List<Entry> losses = new ArrayList<>();

        private final LongStream.Builder times = LongStream.builder().add(0);
        private long[] changes = {0};

        private History() {}

        private void add(Entry entry) {
            times.add(Math.max(0, entry.unknownFrom)).add(entry.since == NEVER ? 0 : Math.max(0, entry.since));
            if (entry.since == NEVER) {
                losses.add(entry);
                return;
            }
            long pages = ((entry.address & ((1 << PAGE_BITS) - 1)) + entry.size - 1) >> PAGE_BITS;
            for (long page = 0; page <= pages; page++) {
                byPage.computeIfAbsent((entry.address >>> PAGE_BITS) + page, _ -> new ArrayList<>())
                        .add(entry);
            }
        }

        private void seal() {
            changes = times.build().sorted().distinct().toArray();
        }
    }

    /// A process's code between two changes. Equal epochs have the same code.
    public record Epoch(History history, long time) {
        /// Copies the known bytes from `address` on, and returns how many there are.
        public int read(long address, byte[] destination) {
            var entries = new ArrayList<>(history.byPage.getOrDefault(address >>> PAGE_BITS, List.of()));
            if (entries.isEmpty()) {
                return 0;
            }
            entries.addAll(history.losses);
            entries.sort(Comparator.comparingInt(Entry::number));
            int length = (int) Math.min(destination.length, (~address & ((1 << PAGE_BITS) - 1)) + 1);
            var known = new BitSet();
            for (Entry entry : entries) {
                int from = Math.clamp(entry.address - address, 0, length);
                int to = Math.clamp(entry.address - address + entry.size, from, length);
                if (from < to && (time < 0 || entry.unknownFrom <= time)) {
                    known.set(from, to, entry.since <= Math.max(0, time) && entry.since != NEVER);
                    if (known.get(from)) {
                        MemorySegment.copy(
                                entry.bytes,
                                address + from - entry.address,
                                MemorySegment.ofArray(destination),
                                from,
                                to - from);
                    }
                }
            }
            return known.nextClearBit(0);
        }
    }
}

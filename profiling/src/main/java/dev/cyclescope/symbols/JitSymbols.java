package dev.cyclescope.symbols;

import dev.cyclescope.internal.perfdata.Order;
import dev.cyclescope.internal.threads.Once;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/// The names of generated code, where an address can hold one method now and another later.
final class JitSymbols {
    private record Entry(long start, long end, long since, Once<String> name) {
        Symbol symbol() {
            return new Symbol(name.get(), start, end - start);
        }
    }

    private record Version(@Nullable Ranges<Entry> entries) {}

    private final List<Entry> entries = new ArrayList<>();

    void add(long start, long size, long since, Supplier<String> name) {
        long end = Ranges.end(start, size);
        if (end != start) {
            entries.add(new Entry(start, end, Math.max(0, since), new Once<>(name)));
        }
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /// Most entries overlap no other, and hold at all times. Only the others need a history.
    final class Table {
        private final long[] starts = new long[entries.size()];
        private final Entry[] lone = new Entry[entries.size()];
        private final History<Version> contested = new History<>(new Version(null));
        private int loneCount;

        Table() {
            int[] order = orderBy(Entry::start);
            boolean[] overlaps = new boolean[order.length];
            long reach = 0;
            for (int i = 0; i < order.length; i++) {
                Entry entry = entries.get(order[i]);
                overlaps[order[i]] = Ranges.less(entry.start, reach)
                        || (i + 1 < order.length && Ranges.less(entries.get(order[i + 1]).start, entry.end));
                reach = Ranges.less(reach, entry.end) ? entry.end : reach;
                if (!overlaps[order[i]]) {
                    starts[loneCount] = entry.start;
                    lone[loneCount++] = entry;
                }
            }
            for (int index : loneCount == order.length ? new int[0] : orderBy(Entry::since)) {
                Entry entry = entries.get(index);
                if (overlaps[index]) {
                    contested.set(
                            entry.since,
                            new Version(Ranges.with(contested.latest().entries, entry.start, entry.end, entry)));
                }
            }
        }

        boolean isEmpty() {
            return entries.isEmpty();
        }

        private int[] orderBy(ToLongFunction<Entry> key) {
            long[] keys = new long[entries.size()];
            Arrays.setAll(keys, i -> key.applyAsLong(entries.get(i)));
            return Order.of(keys, keys.length);
        }

        Location locate(Mapping mapping, long address, long time) {
            int at = Order.floor(starts, loneCount, address);
            if (at >= 0 && Ranges.less(address, lone[at].end)) {
                return Location.lasting(mapping, lone[at].symbol(), lone[at].start, lone[at].end);
            }
            int version = contested.version(time);
            Ranges<Entry> range = Ranges.find(contested.get(version).entries, address);
            return new Location(
                    mapping,
                    range == null ? null : range.value().symbol(),
                    address,
                    address + 1,
                    Math.max(mapping.since(), contested.since(version)),
                    contested.until(version));
        }
    }
}

package dev.cyclescope.symbols;

import dev.cyclescope.internal.perfdata.Order;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// Symbols by address. It settles sizes and aliases as perf does, and reads only the names that are asked for.
final class SymbolTable {
    static final int LOCAL = 0;
    static final int GLOBAL = 1;
    static final int WEAK = 2;

    /// How many symbols within a function, such as labels, a lookup steps back over.
    private static final int DEEPEST_NESTING = 8;

    private static final long PAGE_BYTES = 4096;

    /// The symbols behind the addresses, by their index among them.
    interface Entries {
        /// 0 if the symbol runs up to the next.
        long size(int index);

        /// Where a symbol without a size ends at the latest.
        default long limit(int index) {
            return -1;
        }

        int binding(int index);

        String name(int index);
    }

    private final long[] starts;
    private final int[] order;
    private final Entries entries;
    /// Threads may race to fill an element, each with the same text.
    private final @Nullable String[] names;

    private final Map<Integer, Integer> bestAliases = new ConcurrentHashMap<>();

    SymbolTable(long[] addresses, int count, Entries entries) {
        this.order = Order.of(addresses, count);
        this.starts = new long[count];
        this.entries = entries;
        this.names = new String[count];
        for (int i = 0; i < count; i++) {
            starts[i] = addresses[order[i]];
        }
    }

    /// @param shift what to add to the table's addresses to get those of `address` and of the result
    Location locate(Mapping mapping, long address, long shift) {
        int at = Order.floor(starts, starts.length, address - shift);
        long next = at + 1 < starts.length ? starts[at + 1] + shift : -1;
        for (int step = 0; step < DEEPEST_NESTING && at >= 0; step++) {
            long start = starts[at];
            int last = at--;
            at = at >= 0 && starts[at] == start ? lastBefore(start) : at;
            int best = at + 1 == last ? last : bestAlias(at + 1, last);
            if (Ranges.less(address - shift - start, size(best))) {
                var symbol = new Symbol(name(best), start + shift, size(best));
                long end = symbol.start() + symbol.sizeBytes();
                return Location.lasting(
                        mapping, symbol, step == 0 ? symbol.start() : address, Ranges.less(next, end) ? next : end);
            }
        }
        return Location.lasting(mapping, null, address);
    }

    private int lastBefore(long start) {
        return start == 0 ? -1 : Order.floor(starts, starts.length, start - 1);
    }

    /// A linker that folds identical functions can leave thousands at one address.
    private int bestAlias(int first, int last) {
        return bestAliases.computeIfAbsent(first, _ -> {
            int best = first;
            for (int at = first + 1; at <= last; at++) {
                best = compare(best, at) >= 0 ? best : at;
            }
            return best;
        });
    }

    private String name(int at) {
        String name = names[at];
        if (name == null) {
            name = entries.name(order[at]);
            names[at] = name;
        }
        return name;
    }

    private long size(int at) {
        long size = entries.size(order[at]);
        if (size != 0) {
            return size;
        }
        long next = at + 1 < starts.length ? starts[at + 1] : starts[at] + PAGE_BYTES;
        long limit = entries.limit(order[at]);
        return Math.max(0, (Ranges.less(limit, next) ? limit : next) - starts[at]);
    }

    /// Positive if the first alias is the better: sized, not weak, global, with fewer underscores, and longer.
    private int compare(int first, int second) {
        int byKind = Integer.compare(rank(first), rank(second));
        if (byKind != 0) {
            return byKind;
        }
        String one = name(first);
        String other = name(second);
        int byUnderscores = Integer.compare(underscores(other), underscores(one));
        return byUnderscores != 0 ? byUnderscores : Integer.compare(one.length(), other.length());
    }

    private int rank(int at) {
        int binding = entries.binding(order[at]);
        return (size(at) != 0 ? 4 : 0) + (binding != WEAK ? 2 : 0) + (binding == GLOBAL ? 1 : 0);
    }

    private static int underscores(String name) {
        int count = 0;
        while (count < name.length() && name.charAt(count) == '_') {
            count++;
        }
        return count;
    }
}

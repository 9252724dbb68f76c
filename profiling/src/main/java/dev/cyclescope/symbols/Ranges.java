package dev.cyclescope.symbols;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Values at ranges of unsigned addresses that do not overlap. It never changes: [#with] shares all but a few nodes
/// with the version before, so every version that a process went through can be kept, and a fork costs nothing.
///
/// It is a treap: ordered by address, and a heap by a random priority, which keeps it shallow.
record Ranges<T>(
        long start,
        long end,
        T value,
        int priority,
        @Nullable Ranges<T> left,
        @Nullable Ranges<T> right) {
    /// Puts `value` in place of whatever was in its range.
    static <T> Ranges<T> with(@Nullable Ranges<T> tree, long start, long end, T value) {
        Ranges<T> before = below(tree, start);
        Ranges<T> added =
                new Ranges<>(start, end, value, ThreadLocalRandom.current().nextInt(), null, null);
        return requireNonNull(join(join(before, added), from(tree, end)));
    }

    static <T> @Nullable Ranges<T> find(@Nullable Ranges<T> tree, long address) {
        Ranges<T> node = tree;
        while (node != null && (less(address, node.start) || !less(address, node.end))) {
            node = less(address, node.start) ? node.left : node.right;
        }
        return node;
    }

    static <T> @Nullable Ranges<T> firstEndingAfter(@Nullable Ranges<T> tree, long address) {
        Ranges<T> first = null;
        for (Ranges<T> node = tree; node != null; ) {
            boolean after = less(address, node.end);
            first = after ? node : first;
            node = after ? node.left : node.right;
        }
        return first;
    }

    /// Visits, by address, the ranges that overlap the given one.
    static <T> void visit(@Nullable Ranges<T> tree, long start, long end, Consumer<Ranges<T>> visitor) {
        if (tree == null) {
            return;
        }
        if (less(start, tree.start)) {
            visit(tree.left, start, end, visitor);
        }
        if (less(start, tree.end) && less(tree.start, end)) {
            visitor.accept(tree);
        }
        if (less(tree.end, end)) {
            visit(tree.right, start, end, visitor);
        }
    }

    private static <T> @Nullable Ranges<T> below(@Nullable Ranges<T> tree, long limit) {
        if (tree == null) {
            return null;
        }
        return less(tree.start, limit)
                ? new Ranges<>(
                        tree.start,
                        less(limit, tree.end) ? limit : tree.end,
                        tree.value,
                        tree.priority,
                        tree.left,
                        below(tree.right, limit))
                : below(tree.left, limit);
    }

    private static <T> @Nullable Ranges<T> from(@Nullable Ranges<T> tree, long limit) {
        if (tree == null) {
            return null;
        }
        if (!less(limit, tree.end)) {
            return from(tree.right, limit);
        }
        // The upper part of a range that is cut draws its own priority, or many cuts would make a chain.
        return less(tree.start, limit)
                ? join(
                        new Ranges<>(
                                limit,
                                tree.end,
                                tree.value,
                                ThreadLocalRandom.current().nextInt(),
                                null,
                                null),
                        tree.right)
                : tree.linked(from(tree.left, limit), tree.right);
    }

    private static <T> @Nullable Ranges<T> join(@Nullable Ranges<T> low, @Nullable Ranges<T> high) {
        if (low == null || high == null) {
            return low == null ? high : low;
        }
        return low.priority > high.priority
                ? low.linked(low.left, join(low.right, high))
                : high.linked(join(low, high.left), high.right);
    }

    private Ranges<T> linked(@Nullable Ranges<T> low, @Nullable Ranges<T> high) {
        return new Ranges<>(start, end, value, priority, low, high);
    }

    static boolean less(long first, long second) {
        return Long.compareUnsigned(first, second) < 0;
    }

    /// The end of a range, which stops at the top of the address space.
    static long end(long start, long length) {
        return less(start + length, start) ? -1 : start + length;
    }
}

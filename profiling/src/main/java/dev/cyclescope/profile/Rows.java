package dev.cyclescope.profile;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/// The flat view of a profile.
public final class Rows {
    private static final class Tally {
        final Row row;
        int onStack;

        Tally(Row row) {
            this.row = row;
        }
    }

    private final Profile profile;
    private final long[] totals;
    private final Numbering<Frame> frameGroups = new Numbering<>();
    private final Numbering<Origin> originGroups = new Numbering<>();
    private final int[] groupOfFrame;
    private final int[] groupOfOrigin;
    private final Long2ObjectHashMap<Tally> tallies = new Long2ObjectHashMap<>();
    private final List<Row> rows = new ArrayList<>();
    private final List<@Nullable Tally> stack = new ArrayList<>();
    private int originGroup;

    private Rows(Profile profile, Set<SortKey> keys, Predicate<Frame> wanted) {
        this.profile = profile;
        this.totals = profile.totals();
        boolean bySymbol = keys.contains(SortKey.SYMBOL);
        boolean byDso = bySymbol || keys.contains(SortKey.DSO);
        groupOfFrame = profile.frames().stream()
                .mapToInt(frame -> !wanted.test(frame)
                        ? -1
                        : frameGroups.of(new Frame(bySymbol ? frame.symbol() : "", byDso ? frame.dso() : "")))
                .toArray();
        groupOfOrigin = profile.origins().stream()
                .mapToInt(origin -> originGroups.of(new Origin(
                                keys.contains(SortKey.COMM) ? origin.comm() : "",
                                origin.pid(),
                                origin.tid(),
                                origin.cpu())
                        .keeping(keys)))
                .toArray();
    }

    /// A row for each combination of the keys among the wanted frames, by falling self and then total of a metric.
    public static List<Row> of(Profile profile, Set<SortKey> keys, Predicate<Frame> wanted, int metric) {
        var view = new Rows(profile, keys, wanted);
        new Walk(profile).depthFirst(new Walk.Visitor() {
            @Override
            public boolean enter(int node) {
                view.enter(node);
                return true;
            }

            @Override
            public void leave(int node) {
                Tally left = view.stack.removeLast();
                if (left != null) {
                    left.onStack--;
                }
            }
        });
        view.rows.sort((one, other) -> compare(one, other, metric));
        return view.rows;
    }

    /// Names settle ties, so that the order does not depend on how the work was shared among threads.
    private static int compare(Row one, Row other, int metric) {
        int order = Long.compare(other.self(metric), one.self(metric));
        order = order != 0 ? order : Long.compare(other.total(metric), one.total(metric));
        order = order != 0
                ? order
                : one.frame().symbol().compareTo(other.frame().symbol());
        order = order != 0 ? order : one.frame().dso().compareTo(other.frame().dso());
        order = order != 0
                ? order
                : one.origin().comm().compareTo(other.origin().comm());
        return order != 0
                ? order
                : Integer.compare(one.origin().hashCode(), other.origin().hashCode());
    }

    private void enter(int node) {
        Tally tally = null;
        if (profile.parent(node) == Profile.NONE) {
            originGroup = groupOfOrigin[profile.number(node)];
        } else if (groupOfFrame[profile.number(node)] >= 0) {
            tally = tally(groupOfFrame[profile.number(node)]);
            tally.row.add(profile, node, totals, tally.onStack++ == 0);
        }
        stack.add(tally);
    }

    private Tally tally(int frameGroup) {
        long key = ((long) originGroup << 32) | frameGroup;
        Tally tally = tallies.get(key);
        if (tally == null) {
            tally = new Tally(new Row(
                    originGroups.values().get(originGroup),
                    frameGroups.values().get(frameGroup),
                    profile.metrics().size()));
            tallies.put(key, tally);
            rows.add(tally.row);
        }
        return tally;
    }
}

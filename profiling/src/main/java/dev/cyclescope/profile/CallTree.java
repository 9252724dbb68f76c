package dev.cyclescope.profile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntArrayList;

/// The tree views of a profile, with all origins together. Each is a list of lines, parents first.
public final class CallTree {
    /// @param depth 0 at the top
    /// @param row among callers, its values are those of the function at the top when called along this path
    public record Line(int depth, Row row) {}

    /// The nodes behind one line, each followed by the node whose values it stands for.
    private record Group(Line line, IntArrayList members) {}

    private static final Origin ALL = new Origin("", -1, -1, -1);

    private final Profile profile;
    private final int metric;
    private final double leastShare;
    private final Walk walk;
    private final long[] totals;

    /// @param leastShare the fraction of the top lines' total below which a line is left out
    public CallTree(Profile profile, int metric, double leastShare) {
        this.profile = profile;
        this.metric = metric;
        this.leastShare = leastShare;
        this.walk = new Walk(profile);
        this.totals = profile.totals();
    }

    /// From the outermost functions down.
    public List<Line> topDown() {
        return callees(_ -> true);
    }

    /// From the outermost call of each matching function down.
    public List<Line> callees(Predicate<Frame> function) {
        return lines(function, true);
    }

    /// From the outermost call of each matching function up.
    public List<Line> callers(Predicate<Frame> function) {
        return lines(function, false);
    }

    private List<Line> lines(Predicate<Frame> function, boolean down) {
        boolean[] matches = profile.matching(function);
        var tops = new Int2ObjectHashMap<Group>();
        walk.depthFirst(node -> {
            boolean top = profile.parent(node) != Profile.NONE && matches[profile.number(node)];
            if (top) {
                join(tops, 0, node, node);
            }
            return !top;
        });
        var lines = new ArrayList<Line>();
        double least = leastShare
                * (double) tops.values().stream()
                        .mapToLong(top -> top.line.row.total(metric))
                        .sum();
        var pending = new ArrayList<>(largestLast(tops, least));
        while (!pending.isEmpty()) {
            Group group = pending.removeLast();
            lines.add(group.line);
            pending.addAll(largestLast(next(group, down), least));
        }
        return lines;
    }

    private Int2ObjectHashMap<Group> next(Group group, boolean down) {
        var next = new Int2ObjectHashMap<Group>();
        int depth = group.line.depth + 1;
        for (int i = 0; i < group.members.size(); i += 2) {
            int node = group.members.getInt(i);
            if (down) {
                for (int child = walk.firstChild(node); child != Profile.NONE; child = walk.nextSibling(child)) {
                    join(next, depth, child, child);
                }
            } else if (profile.parent(profile.parent(node)) != Profile.NONE) {
                join(next, depth, profile.parent(node), group.members.getInt(i + 1));
            }
        }
        return next;
    }

    private void join(Int2ObjectHashMap<Group> groups, int depth, int node, int valued) {
        Group group = groups.get(profile.number(node));
        if (group == null) {
            var row = new Row(
                    ALL,
                    profile.frames().get(profile.number(node)),
                    profile.metrics().size());
            group = new Group(new Line(depth, row), new IntArrayList());
            groups.put(profile.number(node), group);
        }
        group.members.addInt(node);
        group.members.addInt(valued);
        group.line.row.add(profile, valued, totals, true);
    }

    private List<Group> largestLast(Int2ObjectHashMap<Group> groups, double limit) {
        var shown = new ArrayList<>(groups.values());
        shown.removeIf(group -> (double) group.line.row.total(metric) < limit);
        shown.sort(Comparator.comparingLong((Group group) -> -group.line.row.total(metric))
                .thenComparing(group -> group.line.row.frame().symbol())
                .thenComparing(group -> group.line.row.frame().dso()));
        return shown.reversed();
    }
}

package dev.cyclescope.cli.report;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.profile.CallTree;
import dev.cyclescope.profile.Metric;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.Row;
import dev.cyclescope.profile.Rows;
import dev.cyclescope.profile.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.SequencedSet;
import java.util.StringJoiner;

/// A profile's rows or trees, for people.
final class ProfileText {
    private static final int DEEPEST_INDENT = 60;

    private final Profile profile;
    private final ViewOptions options;
    private final boolean withTotals;
    private final int metric;
    private final long whole;
    /// The metrics that get a column: all but the period, which the percentages stand for.
    private final List<Integer> columns = new ArrayList<>();

    ProfileText(Profile profile, ViewOptions options, boolean withTotals) {
        this.profile = profile;
        this.options = options;
        this.withTotals = withTotals;
        this.metric = options.metric(profile, profile.weight());
        this.whole = profile.sum(metric);
        for (int index = 0; index < profile.metrics().size(); index++) {
            if (!profile.metrics().get(index).name().equals("period")) {
                columns.add(index);
            }
        }
    }

    @Override
    public String toString() {
        var sums = new StringJoiner(", ", Text.safe(profile.title()) + ": ", "\n\n");
        for (int index = 0; index < profile.metrics().size(); index++) {
            Metric each = profile.metrics().get(index);
            sums.add(each.name().replace('_', ' ') + " " + Views.amount(each, profile.sum(index)));
        }
        var sections = new StringJoiner("\n");
        options.trees(profile).forEach((name, lines) -> sections.add(tree(name, lines)));
        return sums + (options.wantsTrees() ? sections.toString() : rows());
    }

    private String rows() {
        SequencedSet<SortKey> keys = options.keys();
        List<Row> rows = Rows.of(profile, keys, options.wanted(), metric);
        // The symbol goes last, since it can be very long.
        if (keys.contains(SortKey.SYMBOL)) {
            keys.add(SortKey.DSO);
            keys.addLast(SortKey.SYMBOL);
        }
        var headings = new ArrayList<>(withTotals ? List.of("Self", "Total") : List.of("Self"));
        columns.forEach(
                index -> headings.add(Views.heading(profile.metrics().get(index).name())));
        var table = new Table("r".repeat(headings.size()) + "l".repeat(keys.size()));
        keys.forEach(key -> headings.add(
                key == SortKey.SYMBOL || key == SortKey.COMM ? Views.heading(Text.word(key)) : key.name()));
        table.row(headings);
        int shown = Math.min(rows.size(), options.top(false));
        for (Row row : rows.subList(0, shown)) {
            var cells = new ArrayList<>(List.of(Views.share(row.self(metric), whole)));
            if (withTotals) {
                cells.add(profile.metrics().get(metric).inclusive() ? Views.share(row.total(metric), whole) : "-");
            }
            columns.forEach(index -> cells.add(Views.amount(profile.metrics().get(index), row.self(index))));
            keys.forEach(key -> cells.add(cell(row, key)));
            table.row(cells);
        }
        return table
                + (shown < rows.size()
                        ? "and " + Units.count(rows.size() - shown) + " more rows; --top 0 shows all\n"
                        : "");
    }

    private static String cell(Row row, SortKey key) {
        return switch (key) {
            case COMM -> row.origin().comm();
            case PID -> Integer.toString(row.origin().pid());
            case TID -> Integer.toString(row.origin().tid());
            case CPU -> Integer.toString(row.origin().cpu());
            case DSO -> row.frame().dso();
            case SYMBOL -> row.frame().symbol();
        };
    }

    /// A function's only line continues in its column. Where there are several, each begins with a plus and indents.
    private String tree(String name, List<CallTree.Line> lines) {
        var headings = new ArrayList<>(List.of("Total", "Self"));
        columns.forEach(
                index -> headings.add(Views.heading(profile.metrics().get(index).name())));
        var table = new Table("r".repeat(headings.size()) + "l");
        headings.add(Views.heading(name));
        table.row(headings);
        boolean[] hasSibling = siblings(lines);
        int[] indents = new int[lines.size() + 1];
        for (int i = 0; i < lines.size(); i++) {
            Row row = lines.get(i).row();
            int depth = lines.get(i).depth();
            indents[depth + 1] = Math.min(DEEPEST_INDENT, indents[depth] + (hasSibling[i] ? 2 : 0));
            var cells = new ArrayList<>(
                    List.of(Views.share(row.total(metric), whole), Views.share(row.self(metric), whole)));
            for (int index : columns) {
                Metric each = profile.metrics().get(index);
                cells.add(Views.amount(each, each.inclusive() ? row.total(index) : row.self(index)));
            }
            cells.add(" ".repeat(indents[depth])
                    + (hasSibling[i] ? "+ " : "")
                    + row.frame().label());
            table.row(cells);
        }
        return table.toString();
    }

    private static boolean[] siblings(List<CallTree.Line> lines) {
        boolean[] hasSibling = new boolean[lines.size()];
        int[] latestAtDepth = new int[lines.size()];
        for (int i = 0; i < lines.size(); i++) {
            int depth = lines.get(i).depth();
            if (i > 0 && depth <= lines.get(i - 1).depth()) {
                hasSibling[latestAtDepth[depth]] = true;
                hasSibling[i] = true;
            }
            latestAtDepth[depth] = i;
        }
        return hasSibling;
    }
}

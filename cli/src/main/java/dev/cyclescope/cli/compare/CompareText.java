package dev.cyclescope.cli.compare;

import dev.cyclescope.Units;
import dev.cyclescope.cli.causes.CausesText;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// The report of `compare`, for the terminal.
final class CompareText {
    private CompareText() {}

    static String of(Comparison comparison) {
        String text = "Before: " + side(comparison.before()) + "\nAfter:  " + side(comparison.after()) + "\n\n"
                + table("", comparison.statistics());
        if (!comparison.causes().isEmpty()) {
            text += "\n" + table("slow, in a million", comparison.causes());
        }
        return text + "\nEach figure is the median of the runs. One interval in twenty misses by chance.\n"
                + CausesText.limits(Map.of(), comparison.notes());
    }

    private static String side(List<SavedRun> runs) {
        return Text.safe(runs.stream().map(SavedRun::workload).distinct().collect(Collectors.joining(", "))) + ", "
                + runs.size() + (runs.size() == 1 ? " run" : " runs");
    }

    private static Table table(String heading, List<Change> changes) {
        var table = new Table("lrrrrl").indent(2).row(heading, "before", "after", "change", "95% interval");
        for (Change change : changes) {
            table.row(
                    label(change.name()),
                    amount(change, change.before()),
                    amount(change, change.after()),
                    change(change),
                    interval(change),
                    change.verdict());
        }
        return table;
    }

    static String label(String name) {
        return name.replaceAll("^" + SavedRun.TIME + "\\.", "time.")
                .replaceAll("\\.(\\w+)$", " $1")
                .replaceAll("p999$", "p99.9");
    }

    private static String amount(Change change, double value) {
        return Comparison.isTime(change.name()) ? Units.duration(value) : Units.amount(value);
    }

    static String change(Change change) {
        return signed(change, change.shift().value());
    }

    static String interval(Change change) {
        return change.shift().isBounded()
                ? signed(change, change.shift().low()) + " to "
                        + signed(change, change.shift().high())
                : "";
    }

    private static String signed(Change change, double shift) {
        return (shift > 0 ? "+" : "")
                + (change.before() == 0
                        ? amount(change, shift)
                        : Units.decimal(100 * shift / change.before(), 1) + "%");
    }
}

package dev.cyclescope.cli.measure;

import dev.cyclescope.Units;
import dev.cyclescope.cli.causes.CausesText;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.Stats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/// The report of `measure`, to fit one screen.
final class MeasureText {
    private static final int MOST_BARS = 8;
    private static final int BAR_WIDTH = 40;

    private MeasureText() {}

    static String of(Measured measured) {
        Report report = measured.report();
        return Text.safe(measured.workload()) + ": " + extent(measured) + "\n\n" + statistics(report) + "\n"
                + histogram(report.histogram()) + "\n" + slow(report) + "\n" + CausesText.wrapped(method(report))
                + CausesText.limits(report.unwatched(), report.notes())
                + measured.traced().text();
    }

    static String extent(Measured measured) {
        return Units.count(measured.report().iterations()) + " iterations, after " + Units.count(measured.warmupCalls())
                + " to warm up" + (measured.stopped() ? "; stopped early" : "");
    }

    static Table statistics(Report report) {
        var table = new Table("lrrrrrr").indent(2).row("", "min", "p50", "p99", "p99.9", "max", "mean");
        table.row(cells("time", report.nanos().orElseThrow(), Units::duration));
        report.counts().forEach((event, stats) -> table.row(cells(event, stats, Units::amount)));
        report.missing().keySet().forEach(event -> table.row(event, "", "not counted"));
        report.ipc().ifPresent(ipc -> table.row("IPC", "", Units.decimal(ipc, 2)));
        return table;
    }

    private static List<String> cells(String name, Stats stats, DoubleFunction<String> format) {
        var cells = new ArrayList<>(List.of(name));
        LongStream.of(stats.min(), stats.p50(), stats.p99(), stats.p999(), stats.max())
                .forEach(value -> cells.add(format.apply((double) value)));
        cells.add(format.apply(stats.mean()));
        return cells;
    }

    /// Bars are in proportion to the logarithm of the count, or the tail would not show.
    private static String histogram(List<Report.Bin> fine) {
        var bins = new ArrayList<>(fine);
        while (bins.size() > MOST_BARS) {
            int at = IntStream.range(0, bins.size() - 1)
                    .boxed()
                    .min(Comparator.comparingDouble(i -> detailLost(bins.get(i), bins.get(i + 1))))
                    .orElseThrow();
            bins.set(at, merged(bins.get(at), bins.remove(at + 1)));
        }
        double tallest = Math.log1p(
                (double) bins.stream().mapToLong(Report.Bin::iterations).max().orElse(1));
        var table = new Table("rlrrl").indent(2).row("from", "", "to", "iterations", "(log scale)");
        for (Report.Bin bin : bins) {
            int width = (int) Math.ceil(BAR_WIDTH * Math.log1p((double) bin.iterations()) / tallest);
            table.row(
                    Units.duration((double) bin.fromNanos()),
                    "-",
                    Units.duration((double) bin.toNanos()),
                    Units.count(bin.iterations()),
                    "#".repeat(width));
        }
        return table.toString();
    }

    private static Report.Bin merged(Report.Bin first, Report.Bin second) {
        return new Report.Bin(first.fromNanos(), second.toNanos(), first.iterations() + second.iterations());
    }

    /// Wide bins are fine where few iterations are.
    private static double detailLost(Report.Bin first, Report.Bin second) {
        Report.Bin both = merged(first, second);
        return Math.log((both.toNanos() + 10.0) / (both.fromNanos() + 10.0))
                * Math.pow((double) both.iterations(), 0.2);
    }

    private static String slow(Report report) {
        return slowSummary(report) + "\n" + (report.causes().isEmpty() ? "" : CausesText.table(report.causes()))
                + report.unexplained()
                        .map(CausesText::verdict)
                        .map(CausesText::wrapped)
                        .orElse("");
    }

    static String slowSummary(Report report) {
        String limit = Units.duration((double) report.slowOverNanos());
        return report.slowIterations() == 0
                ? "No iteration was slow (over " + limit + ")."
                : "Slow (over " + limit + "): " + Units.count(report.slowIterations()) + " iterations, or "
                        + Text.percent((double) report.slowIterations() / (double) report.iterations());
    }

    static String method(Report report) {
        var overhead = new StringJoiner(", ")
                .add(Units.duration((double) report.overhead().nanos()));
        report.overhead().counts().forEach((event, count) -> {
            if (count.value() > 0) {
                overhead.add(Units.count(count.value()) + " " + event);
            }
        });
        String reader = switch (report.reader()) {
            case USER -> " Counters were read in user space.";
            case SYSCALL -> " Counters were read with read().";
            case NONE -> "";
        };
        return "The clock's step is " + Units.duration(report.clockStepNanos()) + ". An empty iteration (" + overhead
                + ") is subtracted." + reader;
    }
}

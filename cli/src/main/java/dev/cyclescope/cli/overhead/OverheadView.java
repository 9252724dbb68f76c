package dev.cyclescope.cli.overhead;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Chart;
import dev.cyclescope.cli.output.Page;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.doctor.Machine;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.overhead.Cost;
import dev.cyclescope.overhead.Figure;
import dev.cyclescope.overhead.Overhead;
import dev.cyclescope.overhead.Series;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The results for people: as text, and as a page.
record OverheadView(Overhead.Result result, List<String> command) {
    private static final int CHART_PIXELS = 320;

    String text() {
        var text = new StringBuilder(Text.safe(conditions())).append('\n');
        for (Cost cost : result.costs()) {
            text.append('\n').append(Text.safe(heading(cost))).append('\n');
            remarks(cost)
                    .forEach(remark ->
                            text.append("  ").append(Text.safe(remark)).append('\n'));
            for (Series series : cost.series()) {
                text.append("\n  ")
                        .append(Text.safe(title(series)))
                        .append('\n')
                        .append(table(series).indent(4));
                text.append("    ")
                        .append(Text.safe(series.advice()).replace(". ", ".\n    "))
                        .append('\n');
            }
        }
        return text.toString();
    }

    Page page() {
        Page page = new Page("What measuring costs").paragraph(conditions());
        for (Cost cost : result.costs()) {
            page.heading(heading(cost));
            remarks(cost).forEach(page::paragraph);
            var groups = cost.series().stream()
                    .collect(Collectors.groupingBy(series -> place(series), LinkedHashMap::new, Collectors.toList()));
            for (List<Series> group : groups.values()) {
                Stream.of(Figure.SAMPLES_PER_SECOND, Figure.WRITES_PER_SECOND)
                        .filter(figuresOf(group)::contains)
                        .forEach(rate -> page.chart(chart(group, rate)));
                group.forEach(series ->
                        page.paragraph(title(series) + ". " + series.advice()).table(table(series)));
            }
        }
        return page;
    }

    private String conditions() {
        Machine machine = result.machine();
        return machine.processor()
                + machine.hypervisor().map(name -> " under " + name).orElse("") + ", Linux " + machine.kernel()
                + "; pinned to CPU "
                + result.cpus().stream().map(String::valueOf).collect(Collectors.joining(" and "))
                + "; time limit " + Units.duration((double) result.timeLimit().toNanos()) + "; "
                + Math.round(100 * Overhead.CONFIDENCE.level()) + "% intervals in brackets";
    }

    private static String heading(Cost cost) {
        return cost.instrument().word()
                + cost.obstacle().map(why -> ": unavailable, since " + why).orElse("");
    }

    /// One for each reason.
    private static List<String> remarks(Cost cost) {
        var byReason = new LinkedHashMap<String, String>();
        cost.missing().forEach((what, why) -> byReason.merge(why, what, (earlier, later) -> earlier + "; " + later));
        return cost.obstacle().isPresent()
                ? List.of()
                : byReason.entrySet().stream()
                        .map(entry -> "Not measured (" + entry.getValue() + "): " + entry.getKey())
                        .toList();
    }

    private String place(Series series) {
        return (series.workload().isEmpty()
                        ? ""
                        : command.isEmpty() ? ", " + series.workload() + " loop" : ", on " + series.workload())
                + (series.coreType().isEmpty() ? "" : ", " + series.coreType());
    }

    private String title(Series series) {
        return series.variant() + place(series) + ", " + series.rounds()
                + (series.rounds() == 1 ? " round" : " rounds");
    }

    static Set<Figure> figuresOf(List<Series> series) {
        Set<Figure> figures = EnumSet.noneOf(Figure.class);
        series.forEach(one ->
                one.points().forEach(point -> figures.addAll(point.figures().keySet())));
        return figures;
    }

    private static Table table(Series series) {
        Set<Figure> figures = figuresOf(List.of(series));
        int skipped = series.points().getFirst().setting().isEmpty() ? 1 : 0;
        var table = new Table("l".repeat(1 - skipped) + "r".repeat(figures.size()));
        table.row(Stream.concat(Stream.of("").skip(skipped), figures.stream().map(OverheadView::heading))
                .toList());
        for (Series.Point point : series.points()) {
            table.row(Stream.concat(
                            Stream.of(point.setting()).skip(skipped),
                            figures.stream().map(figure -> cell(point, figure)))
                    .toList());
        }
        return table;
    }

    private static String heading(Figure figure) {
        String words = figure.word()
                .replace("_per_second", "/s")
                .replace("megabytes", "MB")
                .replaceAll("nanos_|_nanos", "")
                .replace('_', ' ');
        return Character.toUpperCase(words.charAt(0)) + words.substring(1);
    }

    /// Only the slowdown has room for its interval, unless there is none.
    private static String cell(Series.Point point, Figure figure) {
        Estimate estimate = point.figures().get(figure);
        Estimate slowdown = point.figures().get(Figure.SLOWDOWN);
        if (estimate == null) {
            return "-";
        }
        if (slowdown == null || !figure.hasInterval()) {
            return figure.format(estimate);
        }
        boolean noise = estimate.isBounded() && !estimate.excludes(0);
        return figure == Figure.SLOWDOWN
                ? (noise ? "noise: " : "") + figure.format(estimate)
                : noise ? "noise" : figure.format(estimate.value());
    }

    private Chart chart(List<Series> group, Figure rate) {
        var chart = new Chart(
                new Chart.Axis(heading(rate) + place(group.getFirst()), Chart.Unit.COUNT, true),
                new Chart.Axis("Slowdown", Chart.Unit.FRACTION, false),
                CHART_PIXELS);
        for (Series series : group) {
            int colour = group.indexOf(series) % Chart.PALE;
            Chart.Series line = chart.series(series.variant(), Chart.Shape.LINE, colour);
            var points = new ArrayList<>(series.points());
            points.removeIf(point -> point.get(rate).value() <= 0);
            points.sort((one, other) ->
                    Double.compare(one.get(rate).value(), other.get(rate).value()));
            for (Series.Point point : points) {
                Estimate slowdown = point.get(Figure.SLOWDOWN);
                double x = point.get(rate).value();
                line.add(
                        x,
                        slowdown,
                        series.variant() + ": " + Figure.SLOWDOWN.format(slowdown) + " at " + rate.format(x)
                                + " a second");
            }
            for (Figure onset : List.of(Figure.LOSS_BEGINS_AT, Figure.THROTTLING_BEGINS_AT)) {
                Estimate at = series.figures().get(onset);
                if (at != null) {
                    String label = series.variant() + ": " + onset.word().replace('_', ' ') + " " + rate.format(at);
                    chart.series(label, Chart.Shape.RULE, colour)
                            .add(at.value(), at.value(), Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, label);
                }
            }
        }
        return chart;
    }
}

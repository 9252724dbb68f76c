package dev.cyclescope.cli.measure;

import dev.cyclescope.cli.causes.CausesCharts;
import dev.cyclescope.cli.causes.CausesText;
import dev.cyclescope.cli.output.Chart;
import dev.cyclescope.cli.output.Page;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.Results;
import dev.cyclescope.measure.SlowIteration;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/// The page of `measure --html`. Its size does not grow with the iterations.
final class MeasurePage {
    private static final int MOST_USUAL_DOTS = 1000;
    private static final int MOST_SLOW_DOTS = 500;
    private static final Chart.Axis TIME = new Chart.Axis("time", Chart.Unit.NANOS, true);

    private MeasurePage() {}

    static Page of(Measured measured) {
        Results results = measured.results();
        Report report = measured.report();
        List<SlowIteration> shown = CausesCharts.worthShowing(
                results.slow(), report.slowest(), slow -> (double) slow.iteration() / results.iterations());
        var page = new Page(measured.workload())
                .paragraph(MeasureText.extent(measured) + ".")
                .table(MeasureText.statistics(report));
        page.heading("Time of each iteration").chart(timeline(results, shown));
        CausesCharts.noteSelection(page, shown.size(), results.slow().size());
        page.heading("Causes").paragraph(MeasureText.slowSummary(report));
        if (!report.causes().isEmpty()) {
            page.table(CausesText.table(report.causes()));
        }
        report.unexplained().map(CausesText::verdict).ifPresent(page::paragraph);
        page.heading("Distribution").chart(CausesCharts.distribution(report.histogram(), "iterations"));
        for (int event = 0; event < results.events().size(); event++) {
            String name = results.events().get(event);
            page.heading(name + " against time");
            if (report.missing().containsKey(name)) {
                page.paragraph("Not counted: " + report.missing().get(name) + ".");
            } else {
                page.chart(countAgainstTime(results, event, shown));
            }
        }
        page.heading("Method").paragraph(MeasureText.method(report));
        CausesText.limitSentences(report.unwatched(), report.notes()).forEach(page::paragraph);
        return page;
    }

    private static Chart timeline(Results results, List<SlowIteration> shown) {
        var chart = new Chart(new Chart.Axis("iteration", Chart.Unit.COUNT, false), TIME, 380);
        long slowOver = results.report().slowOverNanos();
        int each = Math.ceilDiv(results.iterations(), 2 * CausesCharts.STRETCHES);
        Chart.Series usual = chart.series("not slow", each == 1 ? Chart.Shape.DOTS : Chart.Shape.BOXES, Chart.PALE);
        for (int from = 0; from < results.iterations(); from += each) {
            int to = Math.min(from + each, results.iterations());
            LongSummaryStatistics times = IntStream.range(from, to)
                    .mapToLong(results::nanos)
                    .filter(nanos -> nanos <= slowOver)
                    .summaryStatistics();
            if (times.getCount() > 0) {
                usual.add(from, each == 1 ? from : to, (double) times.getMin(), (double) times.getMax(), "");
            }
        }
        chart.series("threshold", Chart.Shape.RULE, Cause.UNEXPLAINED.ordinal())
                .add(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, (double) slowOver, (double) slowOver, "");
        CausesCharts.addDots(chart, shown, slow -> (double) slow.iteration(), slow -> (double) slow.nanos());
        return chart;
    }

    private static Chart countAgainstTime(Results results, int event, List<SlowIteration> shown) {
        var chart = new Chart(TIME, new Chart.Axis(results.events().get(event), Chart.Unit.COUNT, false), 240);
        Chart.Series usual = chart.series("not slow", Chart.Shape.DOTS, Chart.PALE);
        new SplittableRandom(0)
                .ints(MOST_USUAL_DOTS, 0, results.iterations())
                .distinct()
                .forEach(iteration -> {
                    long nanos = results.nanos(iteration);
                    if (nanos <= results.report().slowOverNanos()) {
                        results.count(iteration, event)
                                .ifPresent(count -> usual.add((double) nanos, (double) count, ""));
                    }
                });
        List<SlowIteration> counted = shown.stream()
                .filter(slow -> results.count((int) slow.iteration(), event).isPresent())
                .sorted(Comparator.comparingLong(slow -> -slow.nanos()))
                .toList();
        // The very slowest, and then ever fewer of the others.
        List<SlowIteration> thinned = IntStream.iterate(
                        0, at -> at < counted.size(), at -> at + 1 + 5 * at / MOST_SLOW_DOTS)
                .mapToObj(counted::get)
                .toList();
        CausesCharts.addDots(chart, thinned, slow -> (double) slow.nanos(), slow ->
                (double) results.count((int) slow.iteration(), event).orElseThrow());
        return chart;
    }
}

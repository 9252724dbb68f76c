package dev.cyclescope.cli.causes;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Chart;
import dev.cyclescope.cli.output.Page;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.SlowIteration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Slow iterations and stalls, for a page.
public final class CausesCharts {
    /// About one for each pixel.
    public static final int STRETCHES = 1000;

    private CausesCharts() {}

    /// Few enough for a quick page: the `slowest`, and the worst of each cause in each stretch of the run.
    ///
    /// @param progress how far through the run one came, from 0 to 1
    public static List<SlowIteration> worthShowing(
            List<SlowIteration> all, List<SlowIteration> slowest, ToDoubleFunction<SlowIteration> progress) {
        record Place(Cause cause, int stretch) {}
        var worst = new HashMap<Place, SlowIteration>();
        for (SlowIteration slow : all) {
            var place = new Place(slow.cause(), (int) (progress.applyAsDouble(slow) * STRETCHES));
            worst.merge(place, slow, BinaryOperator.maxBy(Comparator.comparingLong(SlowIteration::nanos)));
        }
        return Stream.concat(slowest.stream(), worst.values().stream())
                .distinct()
                .toList();
    }

    /// A series of dots for each cause, in the same colour on every chart, and the rarer causes on top.
    public static void addDots(
            Chart chart,
            List<SlowIteration> slow,
            ToDoubleFunction<SlowIteration> x,
            ToDoubleFunction<SlowIteration> y) {
        slow.stream()
                .collect(Collectors.groupingBy(SlowIteration::cause, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .sorted(Comparator.comparingInt(ofOneCause -> -ofOneCause.size()))
                .forEach(ofOneCause -> {
                    Cause cause = ofOneCause.getFirst().cause();
                    Chart.Series dots = chart.series(cause.label(), Chart.Shape.DOTS, cause.ordinal());
                    ofOneCause.forEach(
                            each -> dots.add(x.applyAsDouble(each), y.applyAsDouble(each), each.explanation()));
                });
    }

    /// @param noun what is counted
    public static Chart distribution(List<Report.Bin> bins, String noun) {
        var chart = new Chart(
                new Chart.Axis("time", Chart.Unit.NANOS, true), new Chart.Axis(noun, Chart.Unit.COUNT, true), 240);
        Chart.Series bars = chart.series("", Chart.Shape.BOXES, Chart.PALE);
        for (Report.Bin bin : bins) {
            bars.add(
                    (double) bin.fromNanos(),
                    (double) bin.toNanos(),
                    Double.NEGATIVE_INFINITY,
                    (double) bin.iterations(),
                    "");
        }
        return chart;
    }

    /// Says so if some are left out.
    public static void noteSelection(Page page, int shown, int all) {
        if (shown < all) {
            page.paragraph("The dots are " + Units.count(shown) + " of " + Units.count(all)
                    + ": the longest, and the worst of each cause in each thousandth of the run.");
        }
    }
}

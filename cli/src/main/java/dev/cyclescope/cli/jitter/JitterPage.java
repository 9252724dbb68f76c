package dev.cyclescope.cli.jitter;

import dev.cyclescope.cli.causes.CausesCharts;
import dev.cyclescope.cli.causes.CausesText;
import dev.cyclescope.cli.output.Chart;
import dev.cyclescope.cli.output.Page;
import dev.cyclescope.measure.CpuJitter;
import dev.cyclescope.measure.SlowIteration;
import java.util.Comparator;
import java.util.List;

/// The page of `jitter --html`.
final class JitterPage {
    /// On the whole page, which many CPUs share.
    private static final int MOST_DOTS = 40_000;

    private JitterPage() {}

    static Page of(Stalled result) {
        var page = new Page("Jitter").paragraph(JitterText.title(result) + ".");
        for (CpuJitter cpu : result.cpus()) {
            page.heading(JitterText.summary(cpu));
            if (!cpu.stalls().isEmpty()) {
                addStalls(page, cpu, MOST_DOTS / result.cpus().size());
            }
        }
        CausesText.limitSentences(result.unwatched(), result.notes()).forEach(page::paragraph);
        return page;
    }

    private static void addStalls(Page page, CpuJitter cpu, int mostDots) {
        List<SlowIteration> shown =
                CausesCharts.worthShowing(
                                cpu.stalls(), cpu.longest(), stall -> cpu.share(Stalled.nanosInto(cpu, stall)))
                        .stream()
                        .sorted(Comparator.comparingLong(stall -> -stall.nanos()))
                        .limit(mostDots)
                        .toList();
        var timeline = new Chart(
                new Chart.Axis("at", Chart.Unit.NANOS, false), new Chart.Axis("stall", Chart.Unit.NANOS, true), 320);
        CausesCharts.addDots(
                timeline, shown, stall -> (double) Stalled.nanosInto(cpu, stall), stall -> (double) stall.nanos());
        page.chart(timeline);
        CausesCharts.noteSelection(page, shown.size(), cpu.stalls().size());
        page.table(JitterText.causes(cpu));
        JitterText.sentences(cpu).forEach(page::paragraph);
        page.chart(CausesCharts.distribution(cpu.histogram(), "stalls"));
    }
}

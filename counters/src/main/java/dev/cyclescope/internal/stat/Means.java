package dev.cyclescope.internal.stat;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Count;
import dev.cyclescope.experiment.Spread;
import dev.cyclescope.process.Exit;
import dev.cyclescope.process.Usage;
import dev.cyclescope.stat.Metric;
import dev.cyclescope.stat.Row;
import dev.cyclescope.stat.Section;
import dev.cyclescope.stat.StatResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Combines the results of repeated runs.
public final class Means {
    private Means() {}

    public static StatResult of(List<StatResult> runs) {
        List<Exit> exits = runs.stream().flatMap(run -> run.exit().stream()).toList();
        List<Usage> usages = runs.stream().flatMap(run -> run.usage().stream()).toList();
        return new StatResult(
                across(runs, StatResult::sections, Means::section),
                Math.round(mean(runs, StatResult::elapsedNanos)),
                spread(runs, StatResult::elapsedNanos),
                runs.size(),
                exits.stream()
                        .filter(exit -> exit.status() != 0)
                        .findFirst()
                        .or(() -> exits.stream().findFirst()),
                usages.isEmpty() ? Optional.empty() : Optional.of(usage(usages)),
                runs.stream().flatMap(run -> run.notes().stream()).distinct().toList());
    }

    private static Usage usage(List<Usage> runs) {
        return new Usage(
                Math.round(mean(runs, Usage::elapsedNanos)),
                Math.round(mean(runs, Usage::userNanos)),
                Math.round(mean(runs, Usage::systemNanos)),
                Math.round(mean(runs, Usage::contextSwitches)));
    }

    private static Section section(List<Section> runs) {
        Section first = runs.getFirst();
        List<Metric> metrics = runs.stream()
                .flatMap(run -> run.metrics().stream())
                .collect(Collectors.groupingBy(
                        metric -> List.of(metric.name(), metric.event()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(Means::metric)
                .toList();
        return new Section(
                first.level(),
                first.name(),
                first.cpus(),
                across(runs, Section::rows, Means::row),
                metrics,
                across(runs, Section::siblings, Means::section));
    }

    private static Metric metric(List<Metric> runs) {
        Metric first = runs.getFirst();
        return new Metric(first.name(), mean(runs, Metric::value), first.words(), first.fraction(), first.event());
    }

    /// A run in which the event was missing lowers the coverage, and not the mean.
    private static Row row(List<Row> runs) {
        List<Row> known = runs.stream()
                .filter(row -> !(row.count() instanceof Count.Missing))
                .toList();
        if (known.isEmpty()) {
            return runs.getFirst();
        }
        long count = Math.round(mean(known, row -> (double) row.count().value()));
        double coverage = mean(runs, Row::coverage);
        boolean whole = runs.stream().allMatch(row -> row.count() instanceof Count.Counted);
        return new Row(
                runs.getFirst().event(),
                whole ? new Count.Counted(count) : new Count.Scaled(count, coverage),
                mean(known, Row::value),
                coverage,
                Math.round(mean(runs, Row::runningNanos)),
                spread(known, Row::value));
    }

    /// Combines the first parts of all runs, then the second, and so on.
    private static <R, P> List<P> across(List<R> runs, Function<R, List<P>> parts, Function<List<P>, P> combine) {
        int size = parts.apply(runs.getFirst()).size();
        if (runs.stream().anyMatch(run -> parts.apply(run).size() != size)) {
            throw new CyclescopeException("the runs cannot be combined, since they counted different events or CPUs");
        }
        return IntStream.range(0, size)
                .mapToObj(i -> combine.apply(
                        runs.stream().map(run -> parts.apply(run).get(i)).toList()))
                .toList();
    }

    private static <T> double mean(List<T> runs, ToDoubleFunction<T> figure) {
        return runs.stream().mapToDouble(figure).average().orElseThrow();
    }

    private static <T> double spread(List<T> runs, ToDoubleFunction<T> figure) {
        return Spread.of(runs.stream().mapToDouble(figure).toArray()).relativeError();
    }
}

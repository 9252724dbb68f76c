package dev.cyclescope.cli.stat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.counters.Count;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.Metric;
import dev.cyclescope.stat.Row;
import dev.cyclescope.stat.Section;
import dev.cyclescope.stat.StatResult;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Results in the columns of `perf stat -x`: time with `-I`; place and number of CPUs when they are divided; value,
/// unit, event; spread with `-r`; running time, coverage, metric and its words. Notes are lines that start with
/// `#`.
final class CsvReport implements Report {
    private final String separator;
    private final Set<String> told = new HashSet<>();
    private boolean hadIntervals;

    CsvReport(String separator) {
        this.separator = separator;
    }

    @Override
    public void interval(OutputStream out, long endNanos, StatResult counts) throws IOException {
        hadIntervals = true;
        write(out, List.of(Report.seconds(endNanos, 9)), counts);
    }

    @Override
    public void total(OutputStream out, StatResult result) throws IOException {
        if (!hadIntervals) {
            write(out, List.of(), result);
        }
    }

    private void write(OutputStream out, List<String> time, StatResult result) throws IOException {
        var text = new StringBuilder();
        for (Section section : result.sections()) {
            boolean countsCpus = result.sections().getFirst().level() != Breakdown.CPU;
            for (Section part : Stream.concat(section.siblings().stream(), Stream.of(section))
                    .toList()) {
                var start = new ArrayList<>(time);
                if (part.level() != Breakdown.NONE) {
                    start.add(part.name());
                    start.addAll(
                            countsCpus ? List.of(Integer.toString(part.cpus().size())) : List.of());
                }
                part.rows().stream()
                        .filter(row -> !Report.hasNoTotal(part, row))
                        .forEach(row -> text.append(line(start, part, row, result.runs() > 1)));
            }
        }
        // A separator in a note would make a second cell, which a spreadsheet might run.
        result.notes().stream()
                .filter(told::add)
                .forEach(note -> text.append(
                        "# " + Text.safe(note).replace(separator, " ").replace("  ", " ") + "\n"));
        out.write(text.toString().getBytes(UTF_8));
    }

    private String line(List<String> start, Section section, Row row, boolean repeated) {
        var cells = new ArrayList<>(start);
        cells.add(
                row.count() instanceof Count.Missing
                        ? "<not counted>"
                        : Report.isWhole(row) ? Long.toString(row.count().value()) : Units.decimal(row.value(), 2));
        cells.add(row.event().unit());
        cells.add(row.event().name());
        if (repeated) {
            cells.add(Double.isNaN(row.spread()) ? "" : Units.decimal(100 * row.spread(), 2) + "%");
        }
        cells.add(Long.toString(row.runningNanos()));
        cells.add(Units.decimal(Math.floor(10_000 * row.coverage()) / 100, 2));
        Optional<Metric> metric = Report.metricsOf(section, row).stream().findFirst();
        cells.add(metric.map(it -> Units.decimal(it.value() * (it.fraction() ? 100 : 1), 3))
                .orElse(""));
        cells.add(metric.map(it -> (it.fraction() ? "% " : "") + it.words()).orElse(""));
        return cells.stream()
                .map(cell -> Text.csvCell(cell, separator))
                .collect(Collectors.joining(separator, "", "\n"));
    }
}

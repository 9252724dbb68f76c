package dev.cyclescope.cli.stat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Table;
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
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/// Results for people.
final class TextReport implements Report {
    private static final int TIME_WIDTH = 9;
    /// Keeps the columns of successive intervals in line.
    private static final int COUNT_WIDTH = 15;

    private final String target;
    private final Set<String> told = new HashSet<>();

    TextReport(String target) {
        this.target = target;
    }

    @Override
    public void interval(OutputStream out, long endNanos, StatResult counts) throws IOException {
        String time = padded(Report.seconds(endNanos, 3), TIME_WIDTH) + " s";
        String lines = tables(counts)
                .lines()
                .filter(line -> !line.isEmpty())
                .map(line -> time + line + "\n")
                .collect(Collectors.joining());
        out.write((notes(counts) + lines).getBytes(UTF_8));
    }

    @Override
    public void total(OutputStream out, StatResult result) throws IOException {
        var text = new StringBuilder("\nCounts for " + Text.safe(target));
        text.append(result.runs() > 1 ? ", the mean of " + result.runs() + " runs:\n\n" : ":\n\n")
                .append(tables(result));
        text.append("\n  ")
                .append(Units.duration((double) result.elapsedNanos()))
                .append(" elapsed");
        text.append(result.runs() > 1 ? " (" + spread(result.elapsedSpread()) + ")" : "");
        result.usage()
                .ifPresent(usage -> text.append(", " + Units.duration((double) usage.userNanos()) + " user, "
                        + Units.duration((double) usage.systemNanos()) + " system"));
        result.exit()
                .filter(exit -> exit.status() != 0)
                .ifPresent(exit -> text.append(
                        exit.signal() == 0 ? "; exit status " + exit.code() : "; ended by signal " + exit.signal()));
        String notes = notes(result);
        out.write((text + "\n" + (notes.isEmpty() ? "" : "\n" + notes)).getBytes(UTF_8));
    }

    private String notes(StatResult result) {
        return result.notes().stream()
                .filter(told::add)
                .map(note -> "Note: " + Text.safe(note) + ".\n")
                .collect(Collectors.joining());
    }

    private static String tables(StatResult result) {
        int siblings = result.sections().stream()
                .mapToInt(section -> section.siblings().size())
                .max()
                .orElse(0);
        var cores = new Table("l" + "r".repeat(siblings + 1) + "llll").indent(2);
        var others = new Table("lrllll").indent(2);
        for (Section section : result.sections()) {
            if (section.level() == Breakdown.CORE) {
                addCore(cores, section, siblings);
            } else {
                for (Row row : section.rows()) {
                    String place = section.level() == Breakdown.NONE ? "" : section.name();
                    others.row(line(List.of(place, padded(value(row), COUNT_WIDTH)), section, row, List.of(row)));
                }
            }
        }
        return (cores + "\n" + others).replaceAll("^\n+|\n+$", "").replace("\n\n\n", "\n\n") + "\n";
    }

    private static void addCore(Table table, Section core, int columns) {
        var heads = new ArrayList<>(List.of(core.name()));
        core.siblings().forEach(cpu -> heads.add(padded(cpu.name(), COUNT_WIDTH)));
        heads.addAll(Collections.nCopies(columns - core.siblings().size(), ""));
        heads.add(padded("core", COUNT_WIDTH));
        table.row(heads);
        for (int position = 0; position < core.rows().size(); position++) {
            Row total = core.rows().get(position);
            var parts = new ArrayList<Row>();
            for (Section cpu : core.siblings()) {
                parts.add(cpu.rows().get(position));
            }
            var cells = new ArrayList<>(List.of(""));
            parts.forEach(part -> cells.add(value(part)));
            cells.addAll(Collections.nCopies(columns - parts.size(), ""));
            cells.add(Report.hasNoTotal(core, total) ? "shared" : value(total));
            table.row(line(cells, core, total, parts));
        }
        table.row();
    }

    /// @param parts the rows whose values are shown, for the least of their coverages
    private static List<String> line(List<String> start, Section section, Row row, List<Row> parts) {
        var cells = new ArrayList<>(start);
        cells.add((row.event().unit() + " " + row.event().name()).strip());
        cells.add(
                Report.metricsOf(section, row).stream().map(TextReport::metric).collect(Collectors.joining(", ")));
        var remarks = new StringJoiner(", ", "(", ")").setEmptyValue("");
        if (!Double.isNaN(row.spread())) {
            remarks.add(spread(row.spread()));
        }
        parts.stream()
                .filter(part -> part.coverage() < 1 && !(part.count() instanceof Count.Missing))
                .min(Comparator.comparingDouble(Row::coverage))
                .ifPresent(part -> remarks.add((part.count() instanceof Count.Scaled ? "scaled from " : "counted for ")
                        + Text.percent(part.coverage()) + " of the time"));
        cells.add(remarks.toString());
        return cells;
    }

    private static String value(Row row) {
        if (row.count() instanceof Count.Missing) {
            return "not counted";
        }
        if (Report.isWhole(row)) {
            return Units.count(row.count().value());
        }
        long hundredths = Math.round(row.value() * 100);
        return Units.count(hundredths / 100) + "."
                + Long.toString(100 + hundredths % 100).substring(1);
    }

    private static String metric(Metric metric) {
        return (metric.fraction() ? Text.percent(metric.value()) : Units.decimal(metric.value(), 2)) + " "
                + metric.words();
    }

    private static String spread(double fraction) {
        return "+- " + Units.decimal(100 * fraction, 2) + "%";
    }

    private static String padded(String text, int width) {
        return " ".repeat(Math.max(0, width - text.length())) + text;
    }
}

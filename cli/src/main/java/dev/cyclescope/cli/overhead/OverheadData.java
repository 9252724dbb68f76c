package dev.cyclescope.cli.overhead;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.overhead.Cost;
import dev.cyclescope.overhead.Figure;
import dev.cyclescope.overhead.Overhead;
import dev.cyclescope.overhead.Series;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/// The results for programs: as JSON, and as CSV.
final class OverheadData {
    private OverheadData() {}

    static void writeJson(
            JsonGenerator json, Overhead.Result result, List<String> command, List<String> events, List<Long> periods) {
        json.writeStringProperty("cpu", result.machine().processor());
        json.writeStringProperty("kernel", result.machine().kernel());
        json.writeStringProperty("hypervisor", result.machine().hypervisor().orElse(null));
        json.writeObjectPropertyStart("settings");
        Json.writeStrings(json, "command", command);
        Json.writeStrings(json, "events", events);
        json.writeName("periods")
                .writeArray(periods.stream().mapToLong(period -> period).toArray(), 0, periods.size());
        json.writeName("cpus")
                .writeArray(
                        result.cpus().stream().mapToInt(cpu -> cpu).toArray(),
                        0,
                        result.cpus().size());
        json.writeNumberProperty("time_limit_nanos", result.timeLimit().toNanos());
        json.writeNumberProperty("confidence", Overhead.CONFIDENCE.level());
        json.writeEndObject();
        json.writeArrayPropertyStart("mechanisms");
        result.costs().forEach(cost -> write(json, cost));
        json.writeEndArray();
    }

    private static void write(JsonGenerator json, Cost cost) {
        json.writeStartObject();
        json.writeStringProperty("name", cost.instrument().word());
        json.writeStringProperty("status", cost.obstacle().isEmpty() ? "measured" : "unavailable");
        cost.obstacle().ifPresent(reason -> json.writeStringProperty("reason", reason));
        cost.nanosPerSample().ifPresent(nanos -> json.writeNumberProperty("nanos_per_sample", nanos));
        if (cost.obstacle().isEmpty()) {
            json.writeObjectPropertyStart("missing");
            cost.missing().forEach(json::writeStringProperty);
            json.writeEndObject();
            json.writeArrayPropertyStart("series");
            cost.series().forEach(series -> write(json, series));
            json.writeEndArray();
        }
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, Series series) {
        json.writeStartObject();
        json.writeStringProperty("variant", series.variant());
        writeIfAny(json, "workload", series.workload());
        writeIfAny(json, "core_type", series.coreType());
        json.writeNumberProperty("cpu", series.cpu());
        json.writeNumberProperty("rounds", series.rounds());
        write(json, series.figures());
        json.writeStringProperty("advice", series.advice());
        json.writeArrayPropertyStart("points");
        for (Series.Point point : series.points()) {
            json.writeStartObject();
            writeIfAny(json, "setting", point.setting());
            write(json, point.figures());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void writeIfAny(JsonGenerator json, String name, String text) {
        if (!text.isEmpty()) {
            json.writeStringProperty(name, text);
        }
    }

    private static void write(JsonGenerator json, Map<Figure, Estimate> figures) {
        figures.forEach((figure, estimate) -> {
            if (figure.hasInterval()) {
                Json.writeEstimate(json, figure.word(), estimate);
            } else {
                json.writeNumberProperty(figure.word(), Math.round(estimate.value()));
            }
        });
    }

    /// A row for each point, and a column for each figure that any has.
    static String csv(Overhead.Result result) {
        Set<Figure> figures = OverheadView.figuresOf(
                result.costs().stream().flatMap(cost -> cost.series().stream()).toList());
        var headings =
                new ArrayList<>(List.of("mechanism", "variant", "workload", "core_type", "setting", "cpu", "rounds"));
        figures.forEach(figure -> (figure.hasInterval() ? Stream.of("", "_low", "_high") : Stream.of(""))
                .forEach(suffix -> headings.add(figure.word() + suffix)));
        var text = new StringBuilder(String.join(",", headings)).append('\n');
        for (Cost cost : result.costs()) {
            for (Series series : cost.series()) {
                for (Series.Point point : series.points()) {
                    Stream.of(
                                    cost.instrument().word(),
                                    series.variant(),
                                    series.workload(),
                                    series.coreType(),
                                    point.setting())
                            .forEach(
                                    cell -> text.append(Text.csvCell(cell, ",")).append(','));
                    text.append(series.cpu()).append(',').append(series.rounds());
                    figures.forEach(
                            figure -> text.append(cells(figure, point.figures().get(figure))));
                    text.append('\n');
                }
            }
        }
        return text.toString();
    }

    private static String cells(Figure figure, @Nullable Estimate estimate) {
        if (!figure.hasInterval()) {
            return estimate == null ? "," : "," + Math.round(estimate.value());
        }
        return estimate == null ? ",,," : cell(estimate.value()) + cell(estimate.low()) + cell(estimate.high());
    }

    private static String cell(double value) {
        return ","
                + (Double.isFinite(value)
                        ? BigDecimal.valueOf(value).round(MathContext.DECIMAL32).toPlainString()
                        : "");
    }
}

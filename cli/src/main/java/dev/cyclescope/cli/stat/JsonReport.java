package dev.cyclescope.cli.stat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.counters.Count;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.Metric;
import dev.cyclescope.stat.Row;
import dev.cyclescope.stat.Section;
import dev.cyclescope.stat.StatResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/// Results as one JSON document. Intervals are written as they come, and the total closes it.
final class JsonReport implements Report {
    private final List<String> command;
    private boolean hadIntervals;

    JsonReport(List<String> command) {
        this.command = command;
    }

    @Override
    public void interval(OutputStream out, long endNanos, StatResult counts) throws IOException {
        out.write((hadIntervals ? "," : "{\"intervals\":[\n").getBytes(UTF_8));
        hadIntervals = true;
        Json.writeObject(out, json -> {
            json.writeNumberProperty("time_nanos", endNanos);
            counts(json, counts);
        });
    }

    @Override
    public void total(OutputStream out, StatResult result) throws IOException {
        var object = new ByteArrayOutputStream();
        Json.writeObject(object, json -> {
            Json.writeStrings(json, "command", command);
            json.writeNumberProperty("runs", result.runs());
            result.exit().ifPresent(exit -> json.writeNumberProperty("exit_status", exit.status()));
            result.usage()
                    .ifPresent(usage -> json.writeNumberProperty("user_nanos", usage.userNanos())
                            .writeNumberProperty("system_nanos", usage.systemNanos()));
            counts(json, result);
            Json.writeStrings(json, "notes", result.notes());
        });
        // After intervals, the total's members go on in the object that they opened.
        out.write((hadIntervals ? "]," + object.toString(UTF_8).substring(1) : object.toString(UTF_8)).getBytes(UTF_8));
    }

    private static void counts(JsonGenerator json, StatResult result) {
        json.writeNumberProperty("elapsed_nanos", result.elapsedNanos());
        spread(json, "elapsed_spread", result.elapsedSpread());
        Section first = result.sections().getFirst();
        if (first.level() == Breakdown.NONE) {
            contents(json, first);
        } else {
            sections(json, "sections", result.sections());
        }
    }

    private static void sections(JsonGenerator json, String name, List<Section> sections) {
        json.writeArrayPropertyStart(name);
        for (Section section : sections) {
            json.writeStartObject()
                    .writeStringProperty("name", section.name())
                    .writeStringProperty("level", Text.word(section.level()));
            json.writeArrayPropertyStart("cpus");
            section.cpus().forEach(cpu -> json.writeNumber((int) cpu));
            json.writeEndArray();
            contents(json, section);
            if (section.level() == Breakdown.CORE) {
                sections(json, "siblings", section.siblings());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void contents(JsonGenerator json, Section section) {
        json.writeArrayPropertyStart("events");
        section.rows().forEach(row -> row(json, row));
        json.writeEndArray().writeArrayPropertyStart("metrics");
        for (Metric metric : section.metrics()) {
            json.writeStartObject()
                    .writeStringProperty("name", metric.name())
                    .writeNumberProperty("value", metric.value())
                    .writeStringProperty("event", metric.event())
                    .writeEndObject();
        }
        json.writeEndArray();
    }

    private static void row(JsonGenerator json, Row row) {
        json.writeStartObject().writeStringProperty("name", row.event().name());
        if (row.count() instanceof Count.Missing(String reason)) {
            json.writeStringProperty("status", "missing").writeStringProperty("reason", reason);
            json.writeNullProperty("count").writeNullProperty("value");
        } else {
            json.writeStringProperty("status", row.count() instanceof Count.Scaled ? "scaled" : "counted");
            json.writeNumberProperty("count", row.count().value());
            if (Report.isWhole(row) && Double.isNaN(row.spread())) {
                json.writeNumberProperty("value", row.count().value());
            } else {
                json.writeNumberProperty("value", row.value());
            }
        }
        json.writeStringProperty("unit", row.event().unit())
                .writeStringProperty("scope", Text.word(row.event().scope()))
                .writeNumberProperty("coverage", row.coverage())
                .writeNumberProperty("running_nanos", row.runningNanos());
        spread(json, "spread", row.spread());
        json.writeEndObject();
    }

    private static void spread(JsonGenerator json, String name, double spread) {
        if (!Double.isNaN(spread)) {
            json.writeNumberProperty(name, spread);
        }
    }
}

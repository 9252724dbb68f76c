package dev.cyclescope.cli.measure;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.CauseGroup;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.SlowIteration;
import dev.cyclescope.measure.Stats;
import dev.cyclescope.measure.Unexplained;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.core.JsonGenerator;

/// The document that `measure --json` prints. docs/measure.md describes it.
final class MeasureJson {
    static final String FORMAT = "cyclescope-measure";
    static final int VERSION = 1;

    private MeasureJson() {}

    static void write(Measured measured, OutputStream out) {
        Report report = measured.report();
        Json.writeObject(out, json -> {
            json.writeStringProperty("format", FORMAT);
            json.writeNumberProperty("format_version", VERSION);
            json.writeStringProperty("workload", measured.workload());
            json.writeNumberProperty("iterations", report.iterations());
            json.writeNumberProperty("warmup", measured.warmupCalls());
            json.writeBooleanProperty("stopped_early", measured.stopped());
            json.writeStringProperty("reader", report.reader().name().toLowerCase(Locale.ROOT));
            json.writeNumberProperty("clock_step_nanos", report.clockStepNanos());
            statistics(report, json);
            json.writeNumberProperty("slow_over_nanos", report.slowOverNanos());
            causes(report.causes(), "iterations", json);
            report.unexplained().ifPresent(unexplained -> unexplained(unexplained, json));
            limits(report.unwatched(), report.notes(), json);
            json.writeArrayPropertyStart("slow");
            for (SlowIteration slow : measured.results().slow()) {
                json.writeStartObject();
                json.writeNumberProperty("iteration", slow.iteration());
                explanation(slow, json);
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    private static void statistics(Report report, JsonGenerator json) {
        json.writeObjectPropertyStart("overhead");
        json.writeNumberProperty("nanos", report.overhead().nanos());
        report.overhead().counts().forEach((event, count) -> json.writeNumberProperty(event, count.value()));
        json.writeEndObject();
        json.writeObjectPropertyStart("stats");
        stats("nanos", report.nanos().orElseThrow(), json);
        report.counts().forEach((event, stats) -> stats(event, stats, json));
        json.writeEndObject();
        json.writeObjectPropertyStart("missing");
        report.missing().forEach(json::writeStringProperty);
        json.writeEndObject();
        report.ipc().ifPresent(ipc -> json.writeNumberProperty("ipc", ipc));
        json.writeArrayPropertyStart("histogram");
        for (Report.Bin bin : report.histogram()) {
            json.writeStartObject();
            json.writeNumberProperty("from_nanos", bin.fromNanos());
            json.writeNumberProperty("to_nanos", bin.toNanos());
            json.writeNumberProperty("iterations", bin.iterations());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void stats(String name, Stats stats, JsonGenerator json) {
        json.writeObjectPropertyStart(name);
        json.writeNumberProperty("iterations", stats.iterations());
        json.writeNumberProperty("min", stats.min());
        json.writeNumberProperty("p50", stats.p50());
        json.writeNumberProperty("p99", stats.p99());
        json.writeNumberProperty("p999", stats.p999());
        json.writeNumberProperty("max", stats.max());
        json.writeNumberProperty("mean", stats.mean());
        json.writeEndObject();
    }

    static void causes(List<CauseGroup> groups, String noun, JsonGenerator json) {
        json.writeArrayPropertyStart("causes");
        for (CauseGroup group : groups) {
            json.writeStartObject();
            json.writeStringProperty("cause", group.cause().label());
            json.writeNumberProperty(noun, group.iterations());
            json.writeNumberProperty("excess_nanos", group.excessNanos());
            json.writeNumberProperty("share", group.share());
            json.writeObjectPropertyStart("kinds");
            group.kinds().forEach((kind, count) -> json.writeNumberProperty(kind, count.longValue()));
            json.writeEndObject();
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void unexplained(Unexplained unexplained, JsonGenerator json) {
        json.writeObjectPropertyStart("unexplained");
        Json.writeStrings(
                json,
                "ruled_out",
                unexplained.ruledOut().stream().map(Cause::label).toList());
        json.writeArrayPropertyStart("differences");
        for (Unexplained.Difference difference : unexplained.differences()) {
            json.writeStartObject();
            json.writeStringProperty("event", difference.event());
            json.writeNumberProperty("typical", difference.typical());
            json.writeNumberProperty("unexplained", difference.unexplained());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeNumberProperty("share_of_iterations", unexplained.share());
        unexplained.idleShare().ifPresent(share -> json.writeNumberProperty("idle_share_of_iterations", share));
        unexplained.stealNanos().ifPresent(nanos -> json.writeNumberProperty("steal_nanos", nanos));
        json.writeBooleanProperty("points_to_the_host", unexplained.pointsToTheHost());
        json.writeEndObject();
    }

    static void limits(Map<Cause, String> unwatched, List<String> notes, JsonGenerator json) {
        json.writeObjectPropertyStart("unwatched");
        unwatched.forEach((cause, reason) -> json.writeStringProperty(cause.label(), reason));
        json.writeEndObject();
        Json.writeStrings(json, "notes", notes);
    }

    static void explanation(SlowIteration slow, JsonGenerator json) {
        json.writeNumberProperty("nanos", slow.nanos());
        Json.writeStrings(
                json, "causes", slow.causes().stream().map(Cause::label).toList());
        json.writeStringProperty("main_cause", slow.cause().label());
        json.writeObjectPropertyStart("evidence");
        slow.evidence().forEach((cause, words) -> json.writeStringProperty(cause.label(), words));
        json.writeEndObject();
        if (slow.recordsLost()) {
            json.writeBooleanProperty("records_lost", true);
        }
    }
}

package dev.cyclescope.cli.measure;

import dev.cyclescope.cli.causes.CausesJson;
import dev.cyclescope.cli.compare.SavedRun;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.SlowIteration;
import dev.cyclescope.measure.Stats;
import dev.cyclescope.measure.Unexplained;
import java.io.OutputStream;
import tools.jackson.core.JsonGenerator;

/// The document that `measure --json` prints. docs/measure.md describes it.
final class MeasureJson {
    private MeasureJson() {}

    static void write(Measured measured, OutputStream out) {
        Report report = measured.report();
        Json.writeObject(out, json -> {
            heading(measured.workload(), json);
            json.writeNumberProperty("iterations", report.iterations());
            json.writeNumberProperty("warmup", measured.warmupCalls());
            json.writeBooleanProperty("stopped_early", measured.stopped());
            json.writeStringProperty("reader", Text.word(report.reader()));
            json.writeNumberProperty("clock_step_nanos", report.clockStepNanos());
            statistics(report, json);
            json.writeNumberProperty("slow_over_nanos", report.slowOverNanos());
            CausesJson.causes(report.causes(), "iterations", json);
            report.unexplained().ifPresent(unexplained -> unexplained(unexplained, json));
            CausesJson.limits(report.unwatched(), report.notes(), json);
            measured.traced().writeJson(json);
            json.writeArrayPropertyStart("slow");
            for (SlowIteration slow : measured.results().slow()) {
                json.writeStartObject();
                json.writeNumberProperty("iteration", slow.iteration());
                CausesJson.explanation(slow, json);
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    static void heading(String workload, JsonGenerator json) {
        json.writeStringProperty("format", SavedRun.FORMAT);
        json.writeNumberProperty("format_version", SavedRun.VERSION);
        json.writeStringProperty("workload", workload);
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
}

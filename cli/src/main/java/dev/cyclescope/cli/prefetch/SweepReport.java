package dev.cyclescope.cli.prefetch;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.Units;
import dev.cyclescope.cli.msr.ChangesReport;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.prefetch.SweepResult;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import tools.jackson.core.JsonGenerator;

/// What `prefetch sweep` prints.
record SweepReport(List<String> command, SweepResult result) {
    String text() {
        String interval = Units.decimal(100 * result.confidence().level(), 0) + "% interval";
        var times = new Table("lrrrl").indent(2).row("off", "time", "change", interval);
        for (SweepResult.Arm arm : result.arms()) {
            times.row(line(
                    arm,
                    Units.duration(arm.nanos().value()),
                    arm.slowdown(),
                    change -> Units.decimal(100 * change, 1) + "%",
                    "slower",
                    "faster"));
        }
        var text = new StringBuilder("\nPrefetchers off in turn for '" + Text.safe(String.join(" ", command)) + "', "
                + result.rounds() + " rounds:\n\n" + times);
        for (String event : result.arms().getFirst().counts().keySet()) {
            var counts = new Table("lrrrl").indent(2).row("off", event, "change", interval);
            for (SweepResult.Arm arm : result.arms()) {
                String count =
                        Units.amount(requireNonNull(arm.counts().get(event)).value());
                counts.row(
                        line(arm, count, requireNonNull(arm.differences().get(event)), Units::amount, "more", "fewer"));
            }
            text.append('\n').append(counts);
        }
        return text + (result.notes().isEmpty() ? "" : "\n") + ChangesReport.notes(result.notes());
    }

    private List<String> line(
            SweepResult.Arm arm,
            String figure,
            Estimate change,
            DoubleFunction<String> format,
            String up,
            String down) {
        if (arm.equals(result.arms().getFirst())) {
            return List.of(arm.off(), figure);
        }
        DoubleFunction<String> signed = value -> (value > 0 ? "+" : "") + format.apply(value);
        return List.of(
                arm.off(),
                figure,
                signed.apply(change.value()),
                change.isBounded()
                        ? signed.apply(change.low()) + " to " + signed.apply(change.high())
                        : "too few rounds",
                change.excludes(0) ? change.value() > 0 ? up : down : "");
    }

    void members(JsonGenerator json) {
        Json.writeStrings(json, "command", command);
        json.writeNumberProperty("rounds", result.rounds())
                .writeNumberProperty("confidence", result.confidence().level())
                .writeArrayPropertyStart("arms");
        for (SweepResult.Arm arm : result.arms()) {
            json.writeStartObject().writeStringProperty("off", arm.off());
            Json.writeEstimate(json, "time_nanos", arm.nanos());
            Json.writeEstimate(json, "slowdown", arm.slowdown());
            estimates(json, "counts", arm.counts());
            estimates(json, "differences", arm.differences());
            json.writeEndObject();
        }
        Json.writeStrings(json.writeEndArray(), "notes", result.notes());
    }

    private static void estimates(JsonGenerator json, String name, Map<String, Estimate> byEvent) {
        json.writeObjectPropertyStart(name);
        byEvent.forEach((event, estimate) -> Json.writeEstimate(json, event, estimate));
        json.writeEndObject();
    }
}

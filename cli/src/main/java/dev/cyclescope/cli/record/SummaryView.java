package dev.cyclescope.cli.record;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.perfdata.Losses;
import dev.cyclescope.sampling.SampledEvent;
import dev.cyclescope.sampling.SamplingSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JsonGenerator;

/// What a recording got, in words and in JSON.
record SummaryView(SamplingSummary summary, Optional<Toll> toll) {
    List<String> lines() {
        var lines = new ArrayList<>(summary.notes());
        summary.events().forEach(event -> lines.add(describe(event)));
        Losses losses = summary.losses();
        lines.add(summary.file() + ": " + Units.count(summary.samples()) + " samples, "
                + Units.decimal((double) summary.dataBytes() / 1e6, 1) + " MB; " + Units.count(losses.lost())
                + " lost, throttled " + Units.count(losses.throttles()) + " times");
        lines.addAll(losses.describe());
        toll.ifPresent(cost -> lines.add(cost.sentence()));
        return lines;
    }

    private static String describe(SampledEvent event) {
        String rate = event.frequency() != 0
                ? "at " + Units.count(event.frequency()) + " Hz"
                : event.period() != 0 ? "with period " + Units.count(event.period()) : "read with its leader";
        String batching = !event.pebs()
                ? "no PEBS"
                : event.isBatched()
                        ? "PEBS records batched"
                        : "PEBS records not batched, because of " + String.join(" and ", event.batchingObstacles());
        return event.name() + " " + rate + ", precise level " + event.preciseLevel() + ", " + batching;
    }

    void writeJson(JsonGenerator json) {
        json.writeStringProperty("file", summary.file().toString());
        json.writeNumberProperty("samples", summary.samples());
        json.writeNumberProperty("bytes", summary.dataBytes());
        json.writeNumberProperty("lost", summary.losses().lost());
        json.writeNumberProperty("throttles", summary.losses().throttles());
        json.writeNumberProperty("ring_bytes", summary.ringBytes());
        toll.ifPresent(cost -> cost.writeJson(json));
        json.writeArrayPropertyStart("events");
        for (SampledEvent event : summary.events()) {
            json.writeStartObject();
            json.writeStringProperty("event", event.name());
            json.writeNumberProperty(
                    event.frequency() != 0 ? "frequency" : "period", Math.max(event.frequency(), event.period()));
            json.writeNumberProperty("precise_level", event.preciseLevel());
            json.writeBooleanProperty("pebs", event.pebs());
            json.writeBooleanProperty("batched", event.isBatched());
            Json.writeStrings(json, "batching_obstacles", event.batchingObstacles());
            json.writeEndObject();
        }
        json.writeEndArray();
        Json.writeStrings(json, "notes", summary.notes());
    }
}

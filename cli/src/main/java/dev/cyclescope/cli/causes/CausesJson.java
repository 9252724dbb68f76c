package dev.cyclescope.cli.causes;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.CauseGroup;
import dev.cyclescope.measure.SlowIteration;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonGenerator;

/// Causes, as the JSON of `measure` and `jitter` has them.
public final class CausesJson {
    private CausesJson() {}

    public static void causes(List<CauseGroup> groups, String noun, JsonGenerator json) {
        json.writeArrayPropertyStart("causes");
        for (CauseGroup group : groups) {
            json.writeStartObject();
            json.writeStringProperty("cause", group.cause().label());
            json.writeNumberProperty(noun, group.iterations());
            json.writeNumberProperty("excess_nanos", group.excessNanos());
            json.writeNumberProperty("share", group.share());
            counts("kinds", group.kinds(), json);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    public static void limits(Map<Cause, String> unwatched, List<String> notes, JsonGenerator json) {
        json.writeObjectPropertyStart("unwatched");
        unwatched.forEach((cause, reason) -> json.writeStringProperty(cause.label(), reason));
        json.writeEndObject();
        Json.writeStrings(json, "notes", notes);
    }

    public static void explanation(SlowIteration slow, JsonGenerator json) {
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

    public static void counts(String name, Map<String, Long> counts, JsonGenerator json) {
        json.writeObjectPropertyStart(name);
        counts.forEach((kind, count) -> json.writeNumberProperty(kind, count.longValue()));
        json.writeEndObject();
    }
}

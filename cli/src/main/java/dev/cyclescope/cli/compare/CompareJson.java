package dev.cyclescope.cli.compare;

import dev.cyclescope.cli.output.Json;
import java.io.OutputStream;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/// The document that `compare --json` prints. docs/compare.md describes it.
final class CompareJson {
    private CompareJson() {}

    static void write(Comparison comparison, OutputStream out) {
        Json.writeObject(out, json -> {
            json.writeNumberProperty("confidence", Change.CONFIDENCE.level());
            json.writeNumberProperty("runs_before", comparison.before().size());
            json.writeNumberProperty("runs_after", comparison.after().size());
            write("stats", comparison.statistics(), json);
            write("slow_per_million", comparison.causes(), json);
            Json.writeStrings(json, "notes", comparison.notes());
        });
    }

    private static void write(String name, List<Change> changes, JsonGenerator json) {
        json.writeObjectPropertyStart(name);
        for (Change change : changes) {
            json.writeObjectPropertyStart(change.name());
            json.writeNumberProperty("before", change.before());
            json.writeNumberProperty("after", change.after());
            Json.writeEstimate(json, "shift", change.shift());
            change.relative().ifPresent(relative -> Json.writeEstimate(json, "change", relative));
            json.writeStringProperty("verdict", change.verdict());
            json.writeEndObject();
        }
        json.writeEndObject();
    }
}

package dev.cyclescope.cli.prefetch;

import dev.cyclescope.cli.msr.ChangesReport;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.prefetch.Prefetcher;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;

/// What `prefetch show` prints.
///
/// @param read whether the registers were read, as they are not for another processor
record PrefetchersReport(List<Prefetcher> prefetchers, boolean read, List<String> notes) {
    String text() {
        var table = new Table("llll");
        for (Prefetcher prefetcher : prefetchers) {
            var state = new StringJoiner("; ");
            Stream.of(
                            Map.entry("on for CPU ", prefetcher.on()),
                            Map.entry("off for CPU ", prefetcher.off()),
                            Map.entry("shared with CPU ", prefetcher.sharedWith()))
                    .filter(part -> read && !part.getValue().isEmpty())
                    .forEach(part -> state.add(part.getKey() + part.getValue()));
            table.row(
                    prefetcher.name(),
                    Text.hex(prefetcher.register()) + " bit " + prefetcher.bit(),
                    state.toString(),
                    prefetcher.description());
        }
        return table + ChangesReport.notes(notes);
    }

    void members(JsonGenerator json) {
        json.writeArrayPropertyStart("prefetchers");
        for (Prefetcher prefetcher : prefetchers) {
            json.writeStartObject()
                    .writeStringProperty("name", prefetcher.name())
                    .writeStringProperty("description", prefetcher.description())
                    .writeStringProperty("address", Text.hex(prefetcher.register()))
                    .writeNumberProperty("bit", prefetcher.bit());
            if (read) {
                json.writeStringProperty("on", prefetcher.on())
                        .writeStringProperty("off", prefetcher.off())
                        .writeStringProperty("shared_with", prefetcher.sharedWith());
            }
            json.writeEndObject();
        }
        Json.writeStrings(json.writeEndArray(), "notes", notes);
    }
}

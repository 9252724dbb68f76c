package dev.cyclescope.cli.msr;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.registers.Placement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;

/// The writes that a command made or would make, as text or JSON.
public final class ChangesReport {
    private ChangesReport() {}

    public static void print(Terminal terminal, Changes changes, boolean dryRun, boolean json) {
        if (json) {
            Json.writeObject(terminal.out(), members -> members(members, changes, dryRun));
        } else {
            terminal.print(text(changes, dryRun));
        }
    }

    public static String notes(List<String> notes) {
        return notes.stream().map(note -> "Note: " + Text.safe(note) + "\n").collect(Collectors.joining());
    }

    private static String text(Changes changes, boolean dryRun) {
        var writes = new Table("llll");
        for (Changes.Write write : changes.writes()) {
            writes.row(
                    write.register().place(),
                    (dryRun ? "would write " : "wrote ") + Text.hex(write.value()) + " to "
                            + Text.hex(write.register().address()),
                    write.name(),
                    "was " + Text.hex(write.before()));
        }
        var counters = new Table("lllll");
        for (Placement counter : changes.counters()) {
            counters.row(
                    counter.place(),
                    counter.event().name(),
                    counter.counter(),
                    counter.widthBits() + " bits",
                    counter.rdpmcSelector().isPresent()
                            ? "RDPMC with ECX="
                                    + Text.hex(counter.rdpmcSelector().getAsLong())
                            : "read " + Text.hex(counter.register().address()) + " of "
                                    + counter.register().place());
        }
        return Stream.of(writes.toString(), counters.toString(), notes(changes.notes()))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    /// Register values are strings, since a JSON number may lose bits beyond the 53rd.
    private static void members(JsonGenerator json, Changes changes, boolean dryRun) {
        json.writeBooleanProperty("dry_run", dryRun).writeArrayPropertyStart("writes");
        for (Changes.Write write : changes.writes()) {
            json.writeStartObject()
                    .writeStringProperty("place", write.register().place())
                    .writeStringProperty("address", Text.hex(write.register().address()))
                    .writeStringProperty("name", write.name())
                    .writeStringProperty("before", Text.hex(write.before()))
                    .writeStringProperty("value", Text.hex(write.value()))
                    .writeEndObject();
        }
        json.writeEndArray().writeArrayPropertyStart("counters");
        for (Placement counter : changes.counters()) {
            json.writeStartObject()
                    .writeStringProperty("place", counter.place())
                    .writeStringProperty("event", counter.event().name())
                    .writeStringProperty("counter", counter.counter())
                    .writeStringProperty("register_place", counter.register().place())
                    .writeStringProperty("address", Text.hex(counter.register().address()))
                    .writeNumberProperty("width_bits", counter.widthBits());
            counter.rdpmcSelector().ifPresent(ecx -> json.writeStringProperty("rdpmc_ecx", Text.hex(ecx)));
            json.writeEndObject();
        }
        Json.writeStrings(json.writeEndArray(), "notes", changes.notes());
    }
}

package dev.cyclescope.cli.events;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.EventBits;
import dev.cyclescope.events.Events;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.events.Selector;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;

/// Answers as JSON. Bit patterns are hexadecimal strings, since many readers lose the low bits of a large number.
record EventsJson(Terminal terminal, Events events) implements EventsView {
    private void document(Consumer<JsonGenerator> members) {
        Json.writeObject(terminal.out(), json -> {
            json.writeStringProperty("cpu_id", events.cpu().map(CpuId::toString).orElse(null));
            json.writeStringProperty("source", events.source());
            members.accept(json);
        });
    }

    @Override
    public void list(List<NamedEvent> found) {
        document(json -> named(json, "events", found));
    }

    private static void named(JsonGenerator json, String name, List<NamedEvent> found) {
        json.writeArrayPropertyStart(name);
        for (NamedEvent event : found) {
            json.writeStartObject()
                    .writeStringProperty("name", event.name())
                    .writeStringProperty("kind", Text.word(event.kind()))
                    .writeStringProperty("pmu", event.pmu())
                    .writeStringProperty("terms", event.terms())
                    .writeStringProperty("description", event.description())
                    .writeEndObject();
        }
        json.writeEndArray();
    }

    @Override
    public void encoded(List<EventBits> answers) {
        document(json -> {
            json.writeArrayPropertyStart("events");
            for (EventBits bits : answers) {
                json.writeStartObject().writeStringProperty("name", bits.event().name());
                EventsView.fields(bits).forEach(json::writeStringProperty);
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    @Override
    public void decoded(List<Selector> selectors) {
        document(json -> {
            json.writeArrayPropertyStart("selectors");
            for (Selector selector : selectors) {
                json.writeStartObject().writeStringProperty("value", EventsView.register(selector.value()));
                json.writeObjectPropertyStart("fields");
                selector.fields().forEach((name, value) -> json.writeNumberProperty(name, (long) value));
                json.writeEndObject().writeStringProperty("reserved", Text.hex(selector.unknownBits()));
                named(json, "matches", selector.matches());
                named(json, "related", selector.related());
                json.writeObjectPropertyStart("elsewhere");
                selector.elsewhere().forEach((processor, names) -> Json.writeStrings(json, processor, names));
                json.writeEndObject().writeEndObject();
            }
            json.writeEndArray();
        });
    }
}

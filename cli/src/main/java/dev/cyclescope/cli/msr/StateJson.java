package dev.cyclescope.cli.msr;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.registers.PmuState;
import dev.cyclescope.registers.RegisterValue;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/// Registers' values for programs.
final class StateJson {
    private StateJson() {}

    static void values(JsonGenerator json, String name, List<RegisterValue> values) {
        json.writeArrayPropertyStart(name);
        values.forEach(value -> value(json.writeStartObject(), value));
        json.writeEndArray();
    }

    private static void value(JsonGenerator json, RegisterValue value) {
        json.writeNumberProperty("cpu", value.register().cpu())
                .writeStringProperty("address", Text.hex(value.register().address()))
                .writeStringProperty("name", value.name())
                .writeStringProperty("value", Text.hex(value.value()))
                .writeObjectPropertyStart("fields");
        value.fields().forEach((field, bits) -> json.writeNumberProperty(field, (long) bits));
        json.writeEndObject().writeStringProperty("other_bits", Text.hex(value.otherBits()));
        Json.writeStrings(json, "events", value.events());
        json.writeEndObject();
    }

    static void states(JsonGenerator json, List<PmuState> states) {
        json.writeArrayPropertyStart("cpus");
        for (PmuState state : states) {
            json.writeStartObject()
                    .writeNumberProperty("cpu", state.cpu())
                    .writeStringProperty("core_type", state.coreType())
                    .writeNumberProperty("version", state.version())
                    .writeArrayPropertyStart("counters");
            for (PmuState.Counter counter : state.counters()) {
                json.writeStartObject()
                        .writeStringProperty("name", counter.name())
                        .writeNumberProperty("count", counter.count())
                        .writeNumberProperty("width_bits", counter.widthBits())
                        .writeBooleanProperty("running", counter.running())
                        .writeBooleanProperty("overflowed", counter.overflowed())
                        .writeStringProperty("user", Text.word(counter.user()));
                value(json.writeObjectPropertyStart("control"), counter.control());
                json.writeEndObject();
            }
            values(json.writeEndArray(), "controls", state.controls());
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}

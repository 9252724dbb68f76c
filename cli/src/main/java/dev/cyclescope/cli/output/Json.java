package dev.cyclescope.cli.output;

import dev.cyclescope.experiment.Estimate;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/// Writes one JSON document and a line end. It is all ASCII, so that no text in it can command a terminal.
public final class Json {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();

    private Json() {}

    /// @param members writes the members of the outermost object
    public static void writeObject(OutputStream out, Consumer<JsonGenerator> members) {
        try (JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), out)) {
            json.writeStartObject();
            members.accept(json);
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (tools.jackson.core.exc.JacksonIOException failure) {
            throw new UncheckedIOException(failure.getCause());
        }
    }

    /// Closing it closes `in`.
    public static JsonParser parser(InputStream in) {
        return FACTORY.createParser(ObjectReadContext.empty(), in);
    }

    /// An object with `value`, and with `low` and `high` if there is an interval.
    public static void writeEstimate(JsonGenerator json, String name, Estimate estimate) {
        json.writeObjectPropertyStart(name);
        json.writeNumberProperty("value", estimate.value());
        if (estimate.isBounded()) {
            json.writeNumberProperty("low", estimate.low());
            json.writeNumberProperty("high", estimate.high());
        }
        json.writeEndObject();
    }

    public static void writeStrings(JsonGenerator json, String name, Collection<String> values) {
        json.writeArrayPropertyStart(name);
        values.forEach(json::writeString);
        json.writeEndArray();
    }

    public static <T> void writeObjects(JsonGenerator json, String name, List<T> items, Consumer<T> members) {
        json.writeArrayPropertyStart(name);
        for (T item : items) {
            json.writeStartObject();
            members.accept(item);
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}

package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.NamedEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;

/// Reads a list of events: an array of them, as Linux keeps it, or an object with one as `Events`, as Intel does.
final class JsonList {
    private static final JsonFactory FACTORY = new JsonFactory();

    private final Path file;
    private final String pmu;
    private final JsonParser json;
    private final List<NamedEvent> events = new ArrayList<>();

    private JsonList(Path file, String pmu, JsonParser json) {
        this.file = file;
        this.pmu = pmu;
        this.json = json;
    }

    /// @param pmu that of the events that name no unit
    static List<NamedEvent> read(Path file, String pmu) {
        try (JsonParser json = FACTORY.createParser(ObjectReadContext.empty(), ListFiles.read(file))) {
            return new JsonList(file, pmu, json).readAll();
        } catch (JacksonException failure) {
            throw broken(
                    file,
                    failure.getLocation(),
                    failure.getOriginalMessage().replaceAll(" \\((start marker|for \\w+ starting) at .*", ""));
        } catch (IOException failure) {
            throw ListFiles.unreadable(file, failure);
        }
    }

    private List<NamedEvent> readAll() {
        if (json.nextToken() == JsonToken.START_OBJECT) {
            while (json.nextName() != null && !json.currentName().equalsIgnoreCase("Events")) {
                json.nextToken();
                json.skipChildren();
            }
            json.nextToken();
        }
        require(JsonToken.START_ARRAY, "an array of events");
        while (json.nextToken() != JsonToken.END_ARRAY) {
            require(JsonToken.START_OBJECT, "an event");
            readEvent();
        }
        while (json.nextToken() != null) {
            json.skipChildren();
        }
        return events;
    }

    private void readEvent() {
        TokenStreamLocation start = json.currentTokenLocation();
        var fields = new HashMap<String, String>();
        for (String key; (key = json.nextName()) != null; ) {
            JsonToken value = json.nextToken();
            // Half of a list is long descriptions, which need not even be decoded.
            if (value.isScalarValue() && value != JsonToken.VALUE_NULL && !key.equals("PublicDescription")) {
                fields.put(key, json.getString().strip());
            }
            json.skipChildren();
        }
        try {
            // The rest are metrics.
            if (fields.containsKey("EventName")) {
                new ListEntry(fields).event(pmu).ifPresent(events::add);
            }
        } catch (CyclescopeException failure) {
            throw broken(file, start, fields.get("EventName") + ": " + failure.getMessage());
        }
    }

    private void require(JsonToken token, String what) {
        if (json.currentToken() != token) {
            throw broken(file, json.currentLocation(), what + " was expected here");
        }
    }

    private static CyclescopeException broken(Path file, @Nullable TokenStreamLocation at, String cause) {
        return new CyclescopeException(
                file + (at == null ? "" : ":" + at.getLineNr() + ":" + at.getColumnNr()) + ": " + cause);
    }
}

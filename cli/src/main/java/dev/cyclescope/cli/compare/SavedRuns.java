package dev.cyclescope.cli.compare;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.experiment.Estimate;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/// Reads what `measure --json` printed: one run, the runs of `--forks`, or several such documents in a row.
public final class SavedRuns {
    /// These may be huge, and are skipped unread.
    private static final Set<String> UNUSED = Set.of("slow", "histogram");

    private final Path file;
    private final List<SavedRun> runs = new ArrayList<>();

    private SavedRuns(Path file) {
        this.file = file;
    }

    public static List<SavedRun> read(Path file) {
        var reader = new SavedRuns(file);
        try (InputStream in = new FileInputStream(file.toFile());
                JsonParser json = Json.parser(in)) {
            while (json.nextToken() != null) {
                reader.add(value(json));
            }
        } catch (IOException failure) {
            throw new CyclescopeException("cannot read " + failure.getMessage(), failure);
        } catch (JacksonException failure) {
            var place = failure.getLocation();
            throw reader.refusal(failure.getOriginalMessage()
                    + (place == null ? "" : " at line " + place.getLineNr() + ", column " + place.getColumnNr()));
        }
        if (reader.runs.isEmpty()) {
            throw reader.refusal("it holds no run");
        }
        return reader.runs;
    }

    private static Object value(JsonParser json) {
        if (json.currentToken() == JsonToken.START_ARRAY) {
            var items = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                items.add(value(json));
            }
            return items;
        }
        if (json.currentToken() != JsonToken.START_OBJECT) {
            return json.currentToken().isNumeric() ? (Object) json.getDoubleValue() : json.getString();
        }
        var members = new LinkedHashMap<String, Object>();
        for (String name; (name = json.nextName()) != null; ) {
            json.nextToken();
            if (UNUSED.contains(name)) {
                json.skipChildren();
            } else {
                members.put(name, value(json));
            }
        }
        return members;
    }

    private void add(Object document) {
        if (!SavedRun.FORMAT.equals(member(document, "format", String.class))) {
            throw refusal("its format is " + member(document, "format", String.class));
        }
        if (number(document, "format_version") > SavedRun.VERSION) {
            throw new CyclescopeException(file + " was saved by a newer cyclescope; upgrade to read it");
        }
        if (((Map<?, ?>) document).containsKey("forks")) {
            for (Object fork : member(document, "forks", List.class)) {
                add(fork);
            }
        } else if (runs.size() < Estimate.MOST_RUNS) {
            runs.add(run(document));
        } else {
            throw new CyclescopeException(file + " holds more than " + Units.count(Estimate.MOST_RUNS) + " runs");
        }
    }

    private SavedRun run(Object document) {
        var figures = new LinkedHashMap<String, Double>();
        Map<?, ?> stats = member(document, "stats", Map.class);
        member(stats, SavedRun.TIME, Map.class);
        stats.forEach((quantity, values) -> SavedRun.STATISTICS.forEach(
                statistic -> figures.put(quantity + "." + statistic, number(values, statistic))));
        var slow = new HashMap<String, Double>();
        for (Object group : member(document, "causes", List.class)) {
            slow.put(
                    member(group, "cause", String.class),
                    1e6 * number(group, "iterations") / Math.max(1, number(document, "iterations")));
        }
        Map<?, ?> unwatched = member(document, "unwatched", Map.class);
        return new SavedRun(
                member(document, "workload", String.class),
                number(document, "clock_step_nanos"),
                figures,
                slow,
                unwatched.keySet().stream().map(String::valueOf).collect(Collectors.toSet()));
    }

    private double number(Object object, String name) {
        double number = member(object, name, Double.class);
        if (!(number >= 0 && number < 1e19)) {
            throw refusal("its '" + name + "' is " + number);
        }
        return number;
    }

    private <T> T member(Object object, String name, Class<T> type) {
        if (object instanceof Map<?, ?> members && type.isInstance(members.get(name))) {
            return type.cast(requireNonNull(members.get(name)));
        }
        throw refusal("'" + name + "' is missing or of the wrong type");
    }

    private CyclescopeException refusal(String why) {
        return new CyclescopeException(file + " is not what 'cyclescope measure --json' prints: " + why);
    }
}

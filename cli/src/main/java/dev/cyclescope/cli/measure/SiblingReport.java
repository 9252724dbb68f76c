package dev.cyclescope.cli.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.Units;
import dev.cyclescope.cli.causes.CausesText;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.measure.Attribution;
import dev.cyclescope.measure.Interference;
import dev.cyclescope.measure.Siblings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;

/// The results of `measure --sibling` and `--attribution`, as text or JSON.
record SiblingReport(List<String> workloads, Siblings siblings) {
    private static final List<String> SIDES = List.of("first", "second");

    ReportFile.Content ofInterference(Interference result, boolean json) {
        return json ? json(members -> members(members, result)) : text(table(result));
    }

    ReportFile.Content ofAttribution(List<Attribution> events, boolean json) {
        return json ? json(members -> members(members, events)) : text(table(events));
    }

    private ReportFile.Content text(String body) {
        var heading = new Table("lll");
        for (int side = 0; side < SIDES.size(); side++) {
            heading.row(SIDES.get(side), "CPU " + siblings.cpus().get(side), workloads.get(side));
        }
        String place = siblings.shareACore() ? "The two CPUs are SMT siblings." : "The two CPUs are not SMT siblings.";
        String notes = CausesText.limits(Map.of(), siblings.notes());
        return out -> out.write((heading + place + "\n\n" + body + notes).getBytes(UTF_8));
    }

    private ReportFile.Content json(Consumer<JsonGenerator> body) {
        return out -> Json.writeObject(out, json -> {
            Json.writeStrings(json, "workloads", workloads);
            json.writeArrayPropertyStart("cpus");
            siblings.cpus().forEach(cpu -> json.writeNumber((int) cpu));
            body.accept(json.writeEndArray().writeBooleanProperty("smt_siblings", siblings.shareACore()));
            Json.writeStrings(json, "notes", siblings.notes());
        });
    }

    private static String table(Interference result) {
        Interference.Side first = result.first();
        Interference.Side second = result.second();
        var table = new Table("lrrrrl")
                .indent(2)
                .row("for each call", "first alone", "first shared", "second shared", "second alone");
        table.row(Stream.concat(
                        Stream.of("time"),
                        Stream.of(first.aloneNanos(), first.sharedNanos(), second.sharedNanos(), second.aloneNanos())
                                .map(nanos -> Units.duration(nanos.value())))
                .toList());
        List<Map<String, Double>> columns =
                List.of(first.aloneCounts(), first.sharedCounts(), second.sharedCounts(), second.aloneCounts());
        columns.stream().flatMap(counts -> counts.keySet().stream()).distinct().forEach(event -> {
            var cells = new ArrayList<>(List.of(event));
            columns.forEach(counts -> cells.add(amount(counts.getOrDefault(event, Double.NaN))));
            cells.add(result.coreScoped().contains(event) ? "per core: includes the sibling's" : "");
            table.row(cells);
        });
        return table + "\n" + slowdown("first", first, result) + slowdown("second", second, result);
    }

    private static String slowdown(String which, Interference.Side side, Interference result) {
        Estimate ratio = side.slowdown().map(change -> 1 + change);
        String interval = ratio.isBounded()
                ? Units.decimal(100 * result.confidence().level(), 0) + "% interval " + Units.decimal(ratio.low(), 2)
                        + " to " + Units.decimal(ratio.high(), 2)
                : "too few rounds for an interval";
        return "Shared, the " + which + " takes " + Units.decimal(ratio.value(), 2) + " times as long (" + interval
                + ").\n";
    }

    /// A rare event must not pass for one that never happens.
    private static String amount(double count) {
        return Double.isNaN(count) ? "not counted" : count > 0 && count < 0.005 ? "<0.01" : Units.amount(count);
    }

    private static void members(JsonGenerator json, Interference result) {
        json.writeNumberProperty("rounds", result.rounds())
                .writeNumberProperty("confidence", result.confidence().level());
        for (String name : SIDES) {
            Interference.Side side = name.equals("first") ? result.first() : result.second();
            json.writeObjectPropertyStart(name);
            Json.writeEstimate(json, "alone_nanos", side.aloneNanos());
            Json.writeEstimate(json, "shared_nanos", side.sharedNanos());
            Json.writeEstimate(json, "slowdown", side.slowdown());
            counts(json, "alone_counts", side.aloneCounts());
            counts(json, "shared_counts", side.sharedCounts());
            json.writeEndObject();
        }
        Json.writeStrings(json, "core_scoped", result.coreScoped());
    }

    private static void counts(JsonGenerator json, String name, Map<String, Double> counts) {
        json.writeObjectPropertyStart(name);
        counts.forEach((event, count) -> {
            if (!count.isNaN()) {
                json.writeNumberProperty(event, (double) count);
            }
        });
        json.writeEndObject();
    }

    private static SequencedMap<String, Attribution.Rates> phases(Attribution event) {
        var phases = new LinkedHashMap<String, Attribution.Rates>();
        phases.put("neither", event.neither());
        phases.put("first", event.first());
        phases.put("second", event.second());
        phases.put("both", event.both());
        return phases;
    }

    private static String table(List<Attribution> events) {
        var text = new StringBuilder();
        for (Attribution event : events) {
            var table = new Table("lrr").indent(2).row("busy", "first counts, a second", "second counts, a second");
            phases(event).forEach((busy, rates) -> table.row(busy, amount(rates.first()), amount(rates.second())));
            text.append(Text.safe(event.event()) + ": " + verdict(event) + "\n" + table + "\n");
        }
        return text.toString().stripTrailing() + "\n";
    }

    private static String verdict(Attribution event) {
        return switch (event.verdict()) {
            case PER_THREAD -> "counted per thread";
            case PER_CORE -> "counted per core";
            case PARTLY_SHARED -> "partly shared: a waiting thread sees some of the other's";
            case UNDECIDED -> "undecided: the workloads cause too few, or no more than waiting does";
        };
    }

    private static void members(JsonGenerator json, List<Attribution> events) {
        json.writeArrayPropertyStart("events");
        for (Attribution event : events) {
            json.writeStartObject()
                    .writeStringProperty("name", event.event())
                    .writeStringProperty("verdict", Text.word(event.verdict()))
                    .writeStringProperty("documented_scope", Text.word(event.documented()))
                    .writeObjectPropertyStart("per_second_while_busy");
            phases(event)
                    .forEach((busy, rates) -> counts(
                            json, busy, new TreeMap<>(Map.of("first", rates.first(), "second", rates.second()))));
            json.writeEndObject().writeEndObject();
        }
        json.writeEndArray();
    }
}

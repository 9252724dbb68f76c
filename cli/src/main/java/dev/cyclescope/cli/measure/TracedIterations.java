package dev.cyclescope.cli.measure;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.tracing.SlowTrace;
import java.math.BigDecimal;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/// What `--trace-slow` found.
record TracedIterations(List<SlowTrace> traces, List<String> notes) {
    static final TracedIterations NONE = new TracedIterations(List.of(), List.of());

    private static final int MOST_FUNCTIONS = 8;

    String text() {
        var text = new StringBuilder();
        for (SlowTrace trace : traces) {
            text.append("\nIteration " + Units.count(trace.iteration()) + " took "
                            + Units.duration((double) (trace.toNanos() - trace.fromNanos())))
                    .append(
                            trace.unusual().isEmpty()
                                    ? ", and ran no function that typical ones do not.\n"
                                    : ", and ran these functions, which typical ones do not:\n"
                                            + table(trace.unusual()))
                    .append(trace.whole() ? "" : "  Its start no longer was in the buffer.\n")
                    .append(trace.gaps() == 0 ? "" : "  Gaps in its trace: " + Units.count(trace.gaps()) + ".\n")
                    .append("  cyclescope report --time " + seconds(trace.fromNanos()) + "," + seconds(trace.toNanos())
                            + " ")
                    .append(Text.safe(quoted(trace.file().toString())) + "\n");
        }
        notes.forEach(note -> text.append("Tracing: " + Text.safe(note) + ".\n"));
        return text.toString();
    }

    private static Table table(List<SlowTrace.Function> functions) {
        var table = new Table("rrll").indent(2).row("time", "instructions", "module", "function");
        functions.stream()
                .limit(MOST_FUNCTIONS)
                .forEach(function -> table.row(
                        Units.duration((double) function.nanos()),
                        Units.count(function.instructions()),
                        Text.safe(function.module()),
                        Text.safe(function.name())));
        return functions.size() > MOST_FUNCTIONS
                ? table.row("", "", "", "and " + (functions.size() - MOST_FUNCTIONS) + " more")
                : table;
    }

    private static String seconds(long nanos) {
        return BigDecimal.valueOf(nanos, 9).toPlainString();
    }

    private static String quoted(String word) {
        return word.matches("[\\w./][\\w./-]*") ? word : "-- '" + word.replace("'", "'\\''") + "'";
    }

    void writeJson(JsonGenerator json) {
        if (traces.isEmpty()) {
            return;
        }
        json.writeArrayPropertyStart("traces");
        for (SlowTrace trace : traces) {
            json.writeStartObject();
            json.writeNumberProperty("iteration", trace.iteration());
            json.writeStringProperty("file", trace.file().toString());
            json.writeNumberProperty("from_nanos", trace.fromNanos());
            json.writeNumberProperty("to_nanos", trace.toNanos());
            json.writeBooleanProperty("whole", trace.whole());
            json.writeNumberProperty("gaps", trace.gaps());
            json.writeArrayPropertyStart("unusual_functions");
            for (SlowTrace.Function function : trace.unusual()) {
                json.writeStartObject();
                json.writeStringProperty("symbol", function.name());
                json.writeStringProperty("dso", function.module());
                json.writeNumberProperty("instructions", function.instructions());
                json.writeNumberProperty("nanos", function.nanos());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        json.writeEndArray();
        Json.writeStrings(json, "trace_notes", notes);
    }
}

package dev.cyclescope.cli.trace;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.tracing.TraceSummary;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/// What a trace got, in words and in JSON.
final class TraceView {
    private TraceView() {}

    static List<String> lines(TraceSummary summary) {
        var lines = new ArrayList<>(summary.notes());
        var facts = new ArrayList<String>();
        summary.takenBranches().ifPresent(count -> facts.add(Units.count(count) + " taken branches"));
        facts.add(Units.decimal((double) summary.traceBytes() / 1e6, 1) + " MB of trace");
        if (summary.snapshots() > 0) {
            facts.add(summary.snapshots() + (summary.snapshots() == 1 ? " snapshot" : " snapshots"));
        }
        if (summary.bufferBytes() > 0) {
            facts.add("buffers of " + Units.count(summary.bufferBytes() >> 10) + " KiB");
        }
        lines.add(summary.file() + ": " + String.join(", ", facts));
        if (summary.losses() > 0) {
            lines.add("the trace has " + Units.count(summary.losses()) + " gaps where "
                    + (summary.bufferBytes() > 0
                            ? "a buffer was full; enlarge them with -m, or write to a faster disk"
                            : "code changed as it ran, or could not be read"));
        }
        if (summary.lostRecords() > 0) {
            lines.add(Units.count(summary.lostRecords())
                    + " records were lost, so parts of the trace may lack branches, code or threads");
        }
        return lines;
    }

    static void writeJson(JsonGenerator json, TraceSummary summary, List<String> passedOver) {
        json.writeStringProperty("file", summary.file().toString());
        json.writeStringProperty("mechanism", Text.word(summary.mechanism()));
        json.writeStringProperty("slowdown", summary.mechanism().slowdown());
        Json.writeStrings(json, "passed_over", passedOver);
        json.writeNumberProperty("trace_bytes", summary.traceBytes());
        json.writeNumberProperty("buffer_bytes", summary.bufferBytes());
        json.writeNumberProperty("losses", summary.losses());
        json.writeNumberProperty("lost_records", summary.lostRecords());
        json.writeNumberProperty("snapshots", summary.snapshots());
        summary.takenBranches().ifPresent(count -> json.writeNumberProperty("taken_branches", count));
        Json.writeStrings(json, "notes", summary.notes());
    }
}

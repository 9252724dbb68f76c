package dev.cyclescope.cli.report;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.profile.Metric;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.Row;
import dev.cyclescope.profile.Rows;
import dev.cyclescope.profile.SortKey;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import tools.jackson.core.JsonGenerator;

/// A report as one JSON document. `self` and `total` are in a profile's first metric.
record ReportJson(JsonGenerator json, Findings findings, ViewOptions options) {
    void write() {
        json.writeObjectPropertyStart("totals");
        findings.totals().forEach((name, value) -> json.writeNumberProperty(name, value.longValue()));
        json.writeEndObject();
        Json.writeStrings(json, "warnings", findings.warnings());
        Json.writeObjects(json, "events", findings.profiles(), profile -> {
            json.writeStringProperty("event", profile.title());
            for (int metric = 0; metric < profile.metrics().size(); metric++) {
                json.writeNumberProperty(profile.metrics().get(metric).name(), profile.sum(metric));
            }
            options.trees(profile)
                    .forEach((name, lines) -> Json.writeObjects(json, name, lines, line -> {
                        json.writeNumberProperty("depth", line.depth());
                        writeRow(profile, line.row());
                    }));
        });
        json.writeArrayPropertyStart("rows");
        findings.profiles().forEach(this::writeRows);
        json.writeEndArray();
        findings.writeMoreJson(json, options.top(true));
    }

    private void writeRows(Profile profile) {
        Set<SortKey> keys = options.keys();
        List<Row> rows = Rows.of(profile, keys, options.wanted(), options.metric(profile, profile.weight()));
        for (Row row : rows.subList(0, Math.min(rows.size(), options.top(true)))) {
            json.writeStartObject();
            writeRow(profile, row);
            for (SortKey key : keys) {
                switch (key) {
                    case COMM -> json.writeStringProperty("comm", row.origin().comm());
                    case PID -> json.writeNumberProperty("pid", row.origin().pid());
                    case TID -> json.writeNumberProperty("tid", row.origin().tid());
                    case CPU -> json.writeNumberProperty("cpu", row.origin().cpu());
                    case DSO, SYMBOL -> {}
                }
            }
            json.writeStringProperty("event", profile.title());
            json.writeEndObject();
        }
    }

    private void writeRow(Profile profile, Row row) {
        Views.writeFrame(json, row.frame());
        for (int index = 0; index < profile.metrics().size(); index++) {
            Metric metric = profile.metrics().get(index);
            String suffix = index == 0 ? "" : "_" + metric.name();
            json.writeNumberProperty(metric.inclusive() ? "self" + suffix : metric.name(), row.self(index));
            if (metric.inclusive()) {
                Views.writeOrNull(
                        json,
                        "total" + suffix,
                        options.selfOnly ? OptionalLong.empty() : OptionalLong.of(row.total(index)));
            }
        }
    }
}

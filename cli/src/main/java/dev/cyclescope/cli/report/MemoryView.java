package dev.cyclescope.cli.report;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.profile.Accesses;
import dev.cyclescope.profile.CacheLine;
import dev.cyclescope.profile.MemoryAccesses;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import tools.jackson.core.JsonGenerator;

/// Sampled memory accesses by level, by code and by cache line.
final class MemoryView {
    private static final int MOST_USERS = 16;

    private MemoryView() {}

    static String text(MemoryAccesses memory, int top) {
        Table levels = table("Level");
        memory.byLevel().forEach(level -> row(levels, level.getValue(), level.getKey()));
        Table code = table("Code");
        memory.byCode().stream()
                .limit(top)
                .forEach(entry -> row(code, entry.getValue(), entry.getKey().label()));
        List<CacheLine> lines = memory.lines();
        Table all = lineTable();
        lines.stream().limit(top).forEach(line -> row(all, line));
        List<CacheLine> contended =
                lines.stream().filter(CacheLine::isContended).limit(top).toList();
        Table shared = lineTable();
        for (CacheLine line : contended) {
            row(shared, line);
            line.users().stream()
                    .limit(MOST_USERS)
                    .forEach(user -> shared.row(
                            "",
                            "",
                            "",
                            "",
                            "",
                            "",
                            "  +0x" + Integer.toHexString(user.offset()),
                            "tid " + user.tid(),
                            user.code().label()));
        }
        return "\nMemory accesses by level (latency in cycles; HitM: modified in another core)\n" + levels
                + "\nBy code\n" + code
                + (lines.isEmpty() ? "" : "\nBy cache line\n" + all)
                + (contended.isEmpty() ? "" : "\nLines contended between threads\n" + shared);
    }

    private static Table table(String... last) {
        var headings = new ArrayList<>(List.of("Samples", "Loads", "Stores", "HitM", "Latency", "Mean"));
        headings.addAll(List.of(last));
        return new Table("rrrrrr" + "l".repeat(last.length)).row(headings);
    }

    private static Table lineTable() {
        return table("Line", "Threads", "Data");
    }

    private static void row(Table table, CacheLine line) {
        row(
                table,
                line.accesses(),
                Long.toHexString(line.address()),
                Integer.toString(line.threads()),
                line.data() + (line.isFalselyShared() ? " (false sharing)" : ""));
    }

    private static void row(Table table, Accesses accesses, String... last) {
        boolean known = accesses.loads() + accesses.stores() > 0;
        var cells = new ArrayList<>(List.of(
                Units.count(accesses.samples()),
                known ? Units.count(accesses.loads()) : "-",
                known ? Units.count(accesses.stores()) : "-",
                known ? Units.count(accesses.hitModified()) : "-",
                accesses.latency().isPresent() ? Units.count(accesses.latency().getAsLong()) : "-",
                accesses.meanLatency().isPresent()
                        ? Units.decimal(accesses.meanLatency().getAsDouble(), 1)
                        : "-"));
        cells.addAll(List.of(last));
        table.row(cells);
    }

    static void writeJson(JsonGenerator json, MemoryAccesses memory, int top) {
        json.writeObjectPropertyStart("memory");
        Json.writeObjects(json, "levels", memory.byLevel(), level -> {
            json.writeStringProperty("level", level.getKey());
            write(json, level.getValue());
        });
        Json.writeObjects(json, "code", memory.byCode().stream().limit(top).toList(), entry -> {
            Views.writeFrame(json, entry.getKey());
            write(json, entry.getValue());
        });
        Json.writeObjects(json, "lines", memory.lines().stream().limit(top).toList(), line -> {
            json.writeStringProperty("address", Long.toHexString(line.address()));
            json.writeNumberProperty("pid", line.pid());
            json.writeStringProperty("data", line.data());
            write(json, line.accesses());
            json.writeNumberProperty("threads", line.threads());
            json.writeBooleanProperty("contended", line.isContended());
            json.writeBooleanProperty("false_sharing", line.isFalselyShared());
            Json.writeObjects(json, "users", line.users(), user -> {
                json.writeNumberProperty("tid", user.tid());
                json.writeNumberProperty("offset", user.offset());
                Views.writeFrame(json, user.code());
            });
        });
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, Accesses accesses) {
        boolean known = accesses.loads() + accesses.stores() > 0;
        json.writeNumberProperty("samples", accesses.samples());
        Views.writeOrNull(json, "loads", known ? OptionalLong.of(accesses.loads()) : OptionalLong.empty());
        Views.writeOrNull(json, "stores", known ? OptionalLong.of(accesses.stores()) : OptionalLong.empty());
        Views.writeOrNull(json, "hit_modified", known ? OptionalLong.of(accesses.hitModified()) : OptionalLong.empty());
        Views.writeOrNull(json, "latency", accesses.latency());
    }
}

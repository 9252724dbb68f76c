package dev.cyclescope.cli.report;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.LoggedValues;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.flow.TraceReport;
import dev.cyclescope.profile.Profile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/// The totals of traces, their gaps and their logged values.
///
/// @param otherWarnings those of the files round the traces, and of exports
record TraceFindings(TraceReport report, List<String> otherWarnings) implements Findings {
    @Override
    public List<Profile> profiles() {
        return report.totals().instructions() == 0 ? List.of() : List.of(report.profile());
    }

    @Override
    public boolean hasStacks() {
        return report.hasStacks();
    }

    @Override
    public SequencedMap<String, Long> totals() {
        FlowTotals whole = report.totals();
        var totals = new LinkedHashMap<String, Long>();
        totals.put("instructions", whole.instructions());
        totals.put("taken_branches", whole.takenBranches());
        totals.put("ptwrites", whole.values());
        totals.put("overflows", whole.overflows());
        totals.put("errors", whole.errors());
        return totals;
    }

    @Override
    public List<String> warnings() {
        var warnings = new ArrayList<>(otherWarnings);
        warnings.addAll(Gaps.describe(report.totals()));
        warnings.addAll(report.warnings());
        return warnings;
    }

    @Override
    public String moreText(int top) {
        FlowTotals totals = report.totals();
        var text = new StringBuilder(profiles().isEmpty() ? "No instructions were traced.\n" : "");
        text.append("\nWhole trace: ")
                .append(Units.count(totals.takenBranches()))
                .append(" taken branches");
        totals.span().ifPresent(span -> text.append(" in ").append(interval((double) span)));
        text.append(". Overflows: ").append(Units.count(totals.overflows()));
        text.append(". Other gaps: ").append(Units.count(totals.errors()));
        if (!totals.gaps().isEmpty()) {
            lostShare().ifPresent(share -> text.append(". Time lost: ").append(Text.percent(share)));
        }
        return text + ".\n" + (report.values().count() == 0 ? "" : valuesText(report.values(), top));
    }

    private String valuesText(LoggedValues values, int top) {
        var text = new StringBuilder("\nPTWRITE: " + Units.count(values.count()) + " values");
        perSecond()
                .ifPresent(rate ->
                        text.append(", ").append(Units.count(Math.round(rate))).append(" a second"));
        values.intervals()
                .ifPresent(between -> text.append(".\nBetween values: least " + interval((double) between.least())
                        + ", median " + interval((double) between.median())
                        + ", 99th percentile " + interval((double) between.percentile99())
                        + ", greatest " + interval((double) between.greatest())));
        var table = new Table("rrl").row("Values", "Address", "Symbol");
        for (LoggedValues.Site site : first(values.sites(), top)) {
            table.row(
                    Units.count(site.count()),
                    site.ip() == 0 ? "-" : Long.toHexString(site.ip()),
                    site.function().frame().label());
        }
        return text + ".\n\n" + table;
    }

    private static <T> List<T> first(List<T> items, int top) {
        return items.subList(0, Math.min(items.size(), top));
    }

    private String unit() {
        return report.clock() == Trace.Clock.NONE ? "instructions" : Text.word(report.clock());
    }

    private String interval(double length) {
        return report.clock() == Trace.Clock.NANOSECONDS
                ? Units.duration(length)
                : Units.count(Math.round(length)) + " " + unit();
    }

    private OptionalDouble lostShare() {
        return perSpan((double) report.totals().lostTime().orElse(0));
    }

    /// Over the whole trace, leaving out the time in gaps.
    private OptionalDouble perSecond() {
        double seen = 1 - lostShare().orElse(0);
        return report.clock() == Trace.Clock.NANOSECONDS && seen > 0
                ? perSpan(1e9 * (double) report.totals().values() / seen)
                : OptionalDouble.empty();
    }

    private OptionalDouble perSpan(double amount) {
        long span = report.totals().span().orElse(0);
        return span > 0 ? OptionalDouble.of(amount / (double) span) : OptionalDouble.empty();
    }

    @Override
    public void writeMoreJson(JsonGenerator json, int top) {
        FlowTotals totals = report.totals();
        json.writeObjectPropertyStart("trace");
        json.writeStringProperty("mechanism", report.profile().title());
        json.writeStringProperty("time_unit", report.clock() == Trace.Clock.NONE ? null : unit());
        Views.writeOrNull(json, "span", totals.span());
        Views.writeOrNull(json, "lost_time", totals.lostTime());
        writeOrNull(json, "lost_share", lostShare());
        Json.writeObjects(json, "gaps", List.copyOf(totals.firstGaps().values()), first -> {
            json.writeStringProperty("cause", Gaps.word(first.cause()));
            json.writeNumberProperty(
                    "count", totals.gaps().getOrDefault(first.cause(), 0L).longValue());
            json.writeNumberProperty("first_offset", first.offsetBytes());
            json.writeStringProperty("first_ip", address(first.ip()));
        });
        json.writeEndObject();
        if (report.values().count() > 0) {
            writeValues(json, report.values(), top);
        }
    }

    private void writeValues(JsonGenerator json, LoggedValues values, int top) {
        json.writeObjectPropertyStart("ptwrite");
        json.writeNumberProperty("count", values.count());
        writeOrNull(json, "per_second", perSecond());
        json.writeName("intervals");
        values.intervals()
                .ifPresentOrElse(
                        between -> json.writeStartObject()
                                .writeStringProperty("unit", unit())
                                .writeNumberProperty("count", between.count())
                                .writeNumberProperty("min", between.least())
                                .writeNumberProperty("median", between.median())
                                .writeNumberProperty("p99", between.percentile99())
                                .writeNumberProperty("max", between.greatest())
                                .writeNumberProperty("mean", between.mean())
                                .writeEndObject(),
                        json::writeNull);
        Json.writeObjects(json, "sites", first(values.sites(), top), site -> {
            json.writeStringProperty("ip", address(site.ip()));
            Views.writeFrame(json, site.function().frame());
            json.writeNumberProperty("count", site.count());
        });
        json.writeEndObject();
    }

    private static @Nullable String address(long ip) {
        return ip == 0 ? null : "0x" + Long.toHexString(ip);
    }

    private static void writeOrNull(JsonGenerator json, String name, OptionalDouble value) {
        json.writeName(name);
        value.ifPresentOrElse(json::writeNumber, json::writeNull);
    }
}

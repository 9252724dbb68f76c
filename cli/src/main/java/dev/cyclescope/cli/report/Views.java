package dev.cyclescope.cli.report;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.profile.Frame;
import dev.cyclescope.profile.Metric;
import java.util.OptionalLong;
import tools.jackson.core.JsonGenerator;

/// Cells and members that several views have.
final class Views {
    private Views() {}

    static String share(long part, long whole) {
        return whole <= 0 ? "-" : Text.percent((double) part / (double) whole);
    }

    static String amount(Metric metric, long value) {
        return metric.unit().equals("nanoseconds") ? Units.duration((double) value) : Units.count(value);
    }

    static String heading(String name) {
        return Character.toUpperCase(name.charAt(0)) + name.substring(1).replace('_', ' ');
    }

    static void writeFrame(JsonGenerator json, Frame frame) {
        json.writeStringProperty("symbol", frame.symbol().isEmpty() ? null : frame.symbol());
        json.writeStringProperty("dso", frame.dso().isEmpty() ? null : frame.dso());
    }

    static void writeOrNull(JsonGenerator json, String name, OptionalLong value) {
        json.writeName(name);
        value.ifPresentOrElse(json::writeNumber, json::writeNull);
    }
}

package dev.cyclescope.cli.output;

import dev.cyclescope.experiment.Estimate;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/// A plot on a [Page], which the reader can zoom, and hover over for each mark's text. page.js draws it.
public final class Chart {
    /// The colours are numbered from 0 up to this one, which is for what should stay in the background.
    public static final int PALE = 10;

    public enum Unit {
        COUNT,
        NANOS,
        /// Shown as a percentage.
        FRACTION
    }

    public enum Shape {
        DOTS,
        BOXES,
        /// Joins the values of its estimates, and shows the interval of each as a whisker.
        LINE,
        /// Dashed lines, such as a threshold.
        RULE
    }

    public record Axis(String label, Unit unit, boolean log) {}

    private record Mark(double left, double right, double low, double high, String text, double value) {}

    /// Marks of one shape and colour.
    public static final class Series {
        private final String label;
        private final Shape shape;
        private final int colour;
        private final List<Mark> marks = new ArrayList<>();

        private Series(String label, Shape shape, int colour) {
            this.label = label;
            this.shape = shape;
            this.colour = colour;
        }

        public void add(double x, double y, String text) {
            add(x, x, y, y, text);
        }

        /// An edge that is infinite lies at the plot's own.
        public void add(double left, double right, double low, double high, String text) {
            marks.add(new Mark(left, right, low, high, text, Double.NaN));
        }

        public void add(double x, Estimate y, String text) {
            marks.add(new Mark(
                    x, x, y.isBounded() ? y.low() : y.value(), y.isBounded() ? y.high() : y.value(), text, y.value()));
        }
    }

    private final Axis x;
    private final Axis y;
    private final int heightPixels;
    private final List<Series> series = new ArrayList<>();

    public Chart(Axis x, Axis y, int heightPixels) {
        this.x = x;
        this.y = y;
        this.heightPixels = heightPixels;
    }

    /// A new series, drawn over the earlier ones. With an empty label it is left out of the legend.
    public Series series(String label, Shape shape, int colour) {
        series.add(new Series(label, shape, colour));
        return series.getLast();
    }

    void write(JsonGenerator json) {
        json.writeNumberProperty("height", heightPixels);
        write("x", x, json);
        write("y", y, json);
        json.writeArrayPropertyStart("series");
        for (Series each : series) {
            json.writeStartObject();
            json.writeStringProperty("label", Text.safe(each.label));
            json.writeStringProperty("shape", each.shape.name());
            json.writeNumberProperty("colour", each.colour);
            json.writeArrayPropertyStart("marks");
            each.marks.forEach(mark -> write(mark, json));
            json.writeEndArray();
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void write(String name, Axis axis, JsonGenerator json) {
        json.writeObjectPropertyStart(name);
        json.writeStringProperty("label", Text.safe(axis.label));
        json.writeStringProperty("unit", axis.unit.name());
        json.writeBooleanProperty("log", axis.log);
        json.writeEndObject();
    }

    private static void write(Mark mark, JsonGenerator json) {
        json.writeStartArray();
        for (double edge : new double[] {mark.left, mark.right, mark.low, mark.high}) {
            if (!Double.isFinite(edge)) {
                json.writeNull();
            } else if (edge == Math.rint(edge)) {
                json.writeNumber((long) edge);
            } else {
                json.writeNumber(edge);
            }
        }
        json.writeString(Text.safe(mark.text));
        if (Double.isFinite(mark.value)) {
            json.writeNumber(mark.value);
        }
        json.writeEndArray();
    }
}

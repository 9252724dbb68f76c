package dev.cyclescope.cli.dump;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.cli.dump.Places.Place;
import dev.cyclescope.cli.dump.TraceField.About;
import dev.cyclescope.cli.report.Gaps;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.profile.SampleFilter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/// Prints the lines of a trace. Neighbouring fields about one thread or address form a column, whose text is kept.
final class TraceLine {
    /// A trace of garbage can name any number of addresses.
    private static final int MAX_KEPT_BYTES = 64 << 20;

    private static final int BYTES_PER_PLACE = 128;
    private static final int DEEPEST_INDENT = 200;
    private static final byte[] NONE = {};

    private record Code(CodeSpace space, int bitness) {}

    // What the next line says, besides what is passed to print.
    byte[] kind = NONE;
    byte[] callee = NONE;
    int depth;
    long payload;
    int payloadBytes;

    private final Lines lines;
    private final Trace.Clock clock;
    private final SampleFilter filter;
    private final boolean withNotes;
    private final List<List<TraceField>> fields = new ArrayList<>();
    private final About[] columns;
    private final byte[][] threadTexts;
    private final byte[][] indents = new byte[DEEPEST_INDENT + 1][];
    private final Map<Code, Places> places = new HashMap<>();
    private @Nullable TracedThread thread;
    private @Nullable Places current;
    private int bitness = 64;
    private boolean threadIsWanted;
    private long keptBytes;

    /// @param withNotes whether gaps and notices get lines too, which start with `#`
    TraceLine(List<TraceField> chosen, boolean withNotes, Trace.Clock clock, SampleFilter filter, Lines lines) {
        for (TraceField field : chosen) {
            boolean joins = List.of(About.THREAD, About.SOURCE, About.TARGET).contains(field.about);
            if (!joins || fields.isEmpty() || fields.getLast().getFirst().about != field.about) {
                fields.add(new ArrayList<>());
            }
            fields.getLast().add(field);
        }
        columns = fields.stream().map(column -> column.getFirst().about).toArray(About[]::new);
        threadTexts = new byte[columns.length][];
        Arrays.setAll(indents, level -> Lines.encode(" ".repeat(level)));
        this.withNotes = withNotes;
        this.clock = clock;
        this.filter = filter;
        this.lines = lines;
    }

    @SuppressWarnings("ReferenceEquality") // There is one object for each state of a thread.
    void thread(TracedThread now) {
        if (now == thread) {
            return;
        }
        thread = now;
        current = null;
        threadIsWanted = now.passes(filter);
        for (int column = 0; column < columns.length; column++) {
            if (columns[column] == About.THREAD) {
                var text = new StringJoiner(" ");
                fields.get(column).forEach(field -> text.add(describe(now, field)));
                threadTexts[column] = Lines.encode(text.toString());
            }
        }
    }

    private static String describe(TracedThread thread, TraceField field) {
        if (field == TraceField.COMM) {
            return thread.command().isEmpty() ? "-" : thread.command();
        }
        int id = field == TraceField.PID ? thread.pid() : field == TraceField.TID ? thread.tid() : thread.cpu();
        return id < 0 ? "-" : Integer.toString(id);
    }

    void bitness(int bits) {
        bitness = bits;
        current = null;
    }

    Place at(long address) {
        if (current == null) {
            current = places.computeIfAbsent(
                    new Code(requireNonNull(thread).code(), bitness),
                    code -> new Places(code.space, code.bitness, columns.length));
        }
        return current.at(address);
    }

    boolean accepts(long time) {
        return threadIsWanted && time >= filter.fromNanos() && time <= filter.toNanos();
    }

    void print(Place source, Place target, long time) {
        for (int column = 0; column < columns.length; column++) {
            switch (columns[column]) {
                case THREAD -> lines.text(threadTexts[column]);
                case SOURCE -> lines.text(text(source, column));
                case TARGET -> lines.text(text(target, column));
                case KIND -> lines.text(kind);
                case TIME -> time(lines, clock, time);
                case DEPTH -> lines.decimal(depth);
                case CALL ->
                    lines.text(indents[Math.min(depth, DEEPEST_INDENT)]).text(callee);
                case PAYLOAD -> lines.hex(payload);
                case SIZE -> lines.decimal(payloadBytes);
            }
        }
        lines.end();
    }

    static void time(Lines lines, Trace.Clock clock, long time) {
        if (clock != Trace.Clock.NANOSECONDS && time >= 0) {
            lines.decimal(time);
        } else {
            lines.seconds(time);
        }
    }

    private byte[] text(Place place, int column) {
        byte[] text = place.texts[column];
        return text != null ? text : makeText(place, column);
    }

    private byte[] makeText(Place place, int column) {
        byte[] text = Lines.encode(place.describe(fields.get(column)));
        place.texts[column] = text;
        keptBytes += BYTES_PER_PLACE + text.length;
        if (keptBytes > MAX_KEPT_BYTES) {
            keptBytes = 0;
            places.clear();
            current = null;
        }
        return text;
    }

    /// For an event that has no line of its own in this view.
    void note(FlowEvent event, long time) {
        if (!withNotes || !accepts(time)) {
            return;
        }
        String text = switch (event) {
            case FlowEvent.Gap gap ->
                "gap at " + Gaps.place(gap) + ": " + gap.cause().explanation();
            case FlowEvent.Value value -> "ptwrite " + Long.toHexString(value.payload());
            case FlowEvent.Notice notice -> notice.name() + " " + Long.toHexString(notice.payload());
        };
        lines.text("# " + text).end();
    }
}

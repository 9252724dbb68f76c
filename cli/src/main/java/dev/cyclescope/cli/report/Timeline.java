package dev.cyclescope.cli.report;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.flow.CallSink;
import dev.cyclescope.flow.CallWindow;
import dev.cyclescope.flow.Callee;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.profile.SampleFilter;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/// Writes calls, values and gaps in Chrome's trace event format, which Perfetto opens. Without a clock, each of a
/// thread's instructions takes a nanosecond.
final class Timeline {
    /// About 200 MB, which a browser still loads.
    private static final int MAX_EVENTS = 3_000_000;

    private static final int MICROSECOND_DIGITS = 3;

    private final Trace trace;
    private final SampleFilter filter;
    private final int maxDepth;
    private final boolean timed;
    private long events;
    private boolean truncated;

    Timeline(Trace trace, SampleFilter filter, int maxDepth) {
        this.trace = trace;
        this.filter = filter;
        this.maxDepth = maxDepth;
        timed = trace.clock() != Trace.Clock.NONE;
    }

    void write(OutputStream out) {
        Json.writeObject(out, json -> {
            json.writeStringProperty("displayTimeUnit", "ns");
            json.writeArrayPropertyStart("traceEvents");
            trace.calls(thread -> CallWindow.around(new Track(json, thread), thread, filter));
            json.writeEndArray();
        });
    }

    List<String> warnings() {
        return truncated
                ? List.of("the timeline ends after " + Units.count(MAX_EVENTS)
                        + " events; narrow it with --time, --depth or --tid")
                : List.of();
    }

    private final class Track implements CallSink {
        private final JsonGenerator json;
        private TracedThread thread;
        private String writtenName = "";
        private int depth;
        private int writtenDepth;
        private long instructions;
        private long values;
        private long latest;

        Track(JsonGenerator json, TracedThread thread) {
            this.json = json;
            this.thread = thread;
        }

        @Override
        public void moved(TracedThread now) {
            thread = now;
        }

        @Override
        public void ran(long count, long duration, long time) {
            instructions += count;
        }

        @Override
        public void enter(Callee callee, boolean called, long time) {
            if (depth++ < maxDepth && admit(time)) {
                writtenDepth++;
                start("B").writeStringProperty("name", callee.function().frame().label());
                json.writeStringProperty("cat", callee.function().module()).writeEndObject();
            }
        }

        /// Past the limit, the open calls end with the last event that was written.
        @Override
        public void exit(Callee callee, long time) {
            if (--depth < writtenDepth) {
                writtenDepth--;
                if (!truncated) {
                    reach(time);
                }
                start("E").writeEndObject();
            }
        }

        @Override
        public void event(FlowEvent event, long time) {
            if (event instanceof FlowEvent.Value value) {
                // With neither time nor branches, only their order is left to keep values apart.
                values += instructions == 0 ? 1 : 0;
                instant("ptwrite", "payload", "0x" + Long.toHexString(value.payload()), time);
            } else if (event instanceof FlowEvent.Gap gap) {
                instant("gap", "cause", gap.cause().explanation(), time);
            }
        }

        private void instant(String name, String key, String value, long time) {
            if (admit(time)) {
                start("i").writeStringProperty("s", "t");
                finish(name, key, value);
            }
        }

        private boolean admit(long time) {
            truncated |= events >= MAX_EVENTS;
            if (truncated) {
                return false;
            }
            reach(time);
            if (!thread.command().equals(writtenName)) {
                writtenName = thread.command();
                start("M");
                finish("thread_name", "name", writtenName);
            }
            return true;
        }

        private void reach(long time) {
            latest = Math.max(latest, timed ? time : instructions + values);
        }

        private JsonGenerator start(String phase) {
            events++;
            return json.writeStartObject()
                    .writeStringProperty("ph", phase)
                    .writeNumberProperty("ts", BigDecimal.valueOf(latest, MICROSECOND_DIGITS))
                    .writeNumberProperty("pid", id(thread.pid()))
                    .writeNumberProperty("tid", id(thread.tid()));
        }

        /// The idle threads all have the id 0, and viewers take no negative one.
        private int id(int number) {
            return number > 0 ? number : Integer.MAX_VALUE - 1 - thread.cpu();
        }

        private void finish(String name, String key, String value) {
            json.writeStringProperty("name", name).writeObjectPropertyStart("args");
            json.writeStringProperty(key, value).writeEndObject().writeEndObject();
        }
    }
}

package dev.cyclescope.cli.dump;

import static dev.cyclescope.cli.dump.TraceField.CALL;
import static dev.cyclescope.cli.dump.TraceField.DEPTH;
import static dev.cyclescope.cli.dump.TraceField.INSN;
import static dev.cyclescope.cli.dump.TraceField.KIND;
import static dev.cyclescope.cli.dump.TraceField.PAYLOAD;
import static dev.cyclescope.cli.dump.TraceField.SIZE;
import static dev.cyclescope.cli.dump.TraceField.TO;
import static dev.cyclescope.cli.dump.TraceField.TO_DSO;
import static dev.cyclescope.cli.dump.TraceField.TO_SYM;
import static dev.cyclescope.cli.dump.TraceField.TO_SYMOFF;

import dev.cyclescope.cli.dump.Places.Place;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.CallSink;
import dev.cyclescope.flow.Callee;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.profile.SampleFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Prints the flow of a trace, however it was recorded.
///
/// @param fields null for the usual ones, with notes
record TracePrinter(Trace trace, @Nullable String fields, SampleFilter filter, Lines lines) {
    private TraceLine line(String usual, TraceField... own) {
        String list =
                fields != null ? fields : "comm,tid," + (trace.clock() == Trace.Clock.NONE ? "" : "time,") + usual;
        return new TraceLine(TraceField.parse(list, own), fields == null, trace.clock(), filter, lines);
    }

    FlowTotals instructions() {
        return trace.blocks(new Instructions(line("ip,symoff,insn", INSN)));
    }

    FlowTotals branches() {
        return trace.branches(
                new Branches(line("kind,ip,symoff,to,to_symoff", INSN, KIND, TO, TO_SYM, TO_SYMOFF, TO_DSO)));
    }

    FlowTotals values() {
        return trace.branches(new Values(line("payload,ip,symoff", INSN, PAYLOAD, SIZE)));
    }

    FlowTotals calls() {
        TraceLine line = line("kind,call", KIND, DEPTH, CALL);
        var labels = new ArrayList<byte @Nullable []>();
        return trace.calls(thread -> new Calls(line, labels, thread));
    }

    private abstract static class View implements FlowSink {
        final TraceLine line;

        View(TraceLine line) {
            this.line = line;
        }

        @Override
        public void thread(TracedThread thread, long instructions) {
            line.thread(thread);
        }

        @Override
        public void bitness(int bits) {
            line.bitness(bits);
        }

        @Override
        public void event(FlowEvent event, long instructions, long time) {
            line.note(event, time);
        }
    }

    private static final class Instructions extends View {
        /// The last time that the trace gave, which holds until the end of a block gives another.
        private long latest = NO_TIME;

        Instructions(TraceLine line) {
            super(line);
        }

        @Override
        public void branch(BranchKind kind, long from, long to, long instructions, long time) {
            latest = time;
        }

        @Override
        public void event(FlowEvent event, long instructions, long time) {
            latest = time;
            super.event(event, instructions, time);
        }

        @Override
        public void block(long first, long last, int instructions, long time) {
            if (line.accepts(latest) || line.accepts(time)) {
                Place place = line.at(first);
                for (int left = instructions - 1; left > 0; left--) {
                    print(place, latest);
                    place = place.next();
                }
                print(place, time);
            }
            latest = time;
        }

        private void print(Place place, long time) {
            if (line.accepts(time)) {
                line.print(place, place, time);
            }
        }
    }

    private static final class Branches extends View {
        private final byte[][] kinds = Stream.of(BranchKind.values())
                .map(kind -> Lines.encode(Text.word(kind)))
                .toArray(byte[][]::new);

        Branches(TraceLine line) {
            super(line);
        }

        @Override
        public void branch(BranchKind kind, long from, long to, long instructions, long time) {
            if (line.accepts(time)) {
                line.kind = kinds[kind.ordinal()];
                line.print(line.at(from), line.at(to), time);
            }
        }
    }

    private static final class Values extends View {
        Values(TraceLine line) {
            super(line);
        }

        @Override
        public void event(FlowEvent event, long instructions, long time) {
            if (event instanceof FlowEvent.Value value && line.accepts(time)) {
                line.payload = value.payload();
                line.payloadBytes = value.sizeBytes();
                line.print(line.at(value.ip()), line.at(0), time);
            } else if (event instanceof FlowEvent.Gap gap && gap.cause() != FlowEvent.Cause.MISSING_CODE) {
                line.note(event, time);
            }
        }
    }

    private static final class Calls implements CallSink {
        private static final byte[] CALLED = Lines.encode("call");
        private static final byte[] ENTERED = Lines.encode("into");
        private static final byte[] LEFT = Lines.encode("exit");

        private final TraceLine line;
        /// By the number of a callee.
        private final List<byte @Nullable []> labels;

        private TracedThread thread;
        private int depth;

        Calls(TraceLine line, List<byte @Nullable []> labels, TracedThread thread) {
            this.line = line;
            this.labels = labels;
            this.thread = thread;
        }

        @Override
        public void moved(TracedThread now) {
            thread = now;
        }

        @Override
        public void enter(Callee callee, boolean called, long time) {
            print(called ? CALLED : ENTERED, callee, depth++, time);
        }

        @Override
        public void exit(Callee callee, long time) {
            print(LEFT, callee, --depth, time);
        }

        @Override
        public void event(FlowEvent event, long time) {
            line.thread(thread);
            line.note(event, time);
        }

        private void print(byte[] kind, Callee callee, int level, long time) {
            line.thread(thread);
            if (line.accepts(time)) {
                line.kind = kind;
                line.depth = level;
                line.callee = label(callee);
                Place start = line.at(callee.function().start());
                line.print(start, start, time);
            }
        }

        private byte[] label(Callee callee) {
            while (labels.size() <= callee.number()) {
                labels.add(null);
            }
            byte[] label = labels.get(callee.number());
            if (label == null) {
                label = Lines.encode(callee.function().frame().label());
                labels.set(callee.number(), label);
            }
            return label;
        }
    }
}

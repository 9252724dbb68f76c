package dev.cyclescope.flow;

import dev.cyclescope.profile.Frame;
import dev.cyclescope.profile.Origin;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.ReportOptions;
import java.util.Arrays;

/// Fills a profile from the calls of one trace.
final class CallPaths {
    static final Frame OVERSPILL = new Frame("[other paths]", "[unknown]");
    /// With room for the copies that views make, and for the decoder.
    private static final int HEAP_BYTES_PER_NODE = 256;

    private final Profile profile;
    private final LoggedValues values;
    private final ReportOptions options;
    private final boolean timed;
    private final long mostNodes = Math.min(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_NODE, 1 << 28);
    /// By the number of a callee: that of its frame, plus one.
    private int[] frames = new int[256];

    CallPaths(Profile profile, LoggedValues values, ReportOptions options) {
        this.profile = profile;
        this.values = values;
        this.options = options;
        timed = profile.metrics().size() > TraceReport.TIME;
    }

    CallSink sinkFor(TracedThread thread) {
        return CallWindow.around(new Path(thread), thread, options.filter());
    }

    boolean ranOutOfRoom() {
        return profile.size() > mostNodes;
    }

    private int frameOf(Callee callee) {
        int number = callee.number();
        return number < frames.length && frames[number] != 0 ? frames[number] - 1 : newFrame(callee);
    }

    private int newFrame(Callee callee) {
        if (callee.number() >= frames.length) {
            frames = Arrays.copyOf(frames, 2 * callee.number());
        }
        int frame = profile.frame(callee.function().frame());
        frames[callee.number()] = frame + 1;
        return frame;
    }

    /// One thread's way down the tree.
    private final class Path implements CallSink {
        private final LoggedValues.Series series = values.newSeries();
        private TracedThread thread;
        private int[] nodes = new int[16];
        private int depth;
        private int node;
        private long instructions;

        Path(TracedThread thread) {
            this.thread = thread;
            node = nodes[0] = root();
        }

        private int root() {
            return profile.root(
                    new Origin(thread.command(), thread.pid(), thread.tid(), options.byCpu() ? thread.cpu() : -1));
        }

        @Override
        public void moved(TracedThread now) {
            thread = now;
            if (root() != nodes[0]) {
                nodes[0] = root();
                for (int level = 1; level <= depth; level++) {
                    nodes[level] = profile.child(parentAt(level), profile.number(nodes[level]));
                }
                node = nodes[depth];
            }
        }

        private int parentAt(int level) {
            if (!options.callChains()) {
                return nodes[0];
            }
            return ranOutOfRoom() ? profile.child(nodes[0], profile.frame(OVERSPILL)) : nodes[level - 1];
        }

        @Override
        public void enter(Callee callee, boolean called, long time) {
            if (++depth == nodes.length) {
                nodes = Arrays.copyOf(nodes, 2 * depth);
            }
            node = nodes[depth] = profile.child(parentAt(depth), frameOf(callee));
            profile.add(node, TraceReport.CALLS, called ? 1 : 0);
        }

        @Override
        public void exit(Callee callee, long time) {
            node = nodes[--depth];
        }

        @Override
        public void ran(long count, long duration, long time) {
            instructions += count;
            profile.add(node, TraceReport.INSTRUCTIONS, count);
            if (timed) {
                profile.add(node, TraceReport.TIME, duration);
            }
        }

        @Override
        public void event(FlowEvent event, long time) {
            if (event instanceof FlowEvent.Value value) {
                series.add(value, thread.code(), timed ? time : instructions);
            } else if (event instanceof FlowEvent.Gap) {
                series.interrupt();
            }
        }
    }
}

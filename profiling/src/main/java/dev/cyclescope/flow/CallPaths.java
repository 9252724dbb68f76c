package dev.cyclescope.flow;

import dev.cyclescope.profile.Frame;
import dev.cyclescope.profile.Origin;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.ReportOptions;
import java.util.Arrays;
import org.agrona.collections.Int2IntHashMap;

/// Fills a profile from the calls of one trace.
final class CallPaths {
    static final Frame OVERSPILL = new Frame("[other paths]", "[unknown]");
    /// With room for the copies that views make, and for the decoder.
    private static final int HEAP_BYTES_PER_NODE = 256;

    private static final int RECENT_BITS = 15;
    private static final long GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15L;

    private final Profile profile;
    private final LoggedValues values;
    private final ReportOptions options;
    private final boolean timed;
    /// By the number of their callee.
    private final Int2IntHashMap frames = new Int2IntHashMap(-1);
    private final long mostNodes = Math.min(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_NODE, 1 << 28);
    /// The nodes that recent calls led to. Each is a key, which is its parent above its callee's number, and the node.
    private final long[] recent = new long[2 << RECENT_BITS];

    CallPaths(Profile profile, LoggedValues values, ReportOptions options) {
        this.profile = profile;
        this.values = values;
        this.options = options;
        timed = profile.metrics().size() > TraceReport.TIME;
        Arrays.fill(recent, -1);
    }

    CallSink sinkFor(TracedThread thread) {
        return CallWindow.around(new Path(thread), thread, options.filter());
    }

    boolean ranOutOfRoom() {
        return profile.size() > mostNodes;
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
                    new Origin(thread.command(), thread.pid(), thread.tid(), thread.cpu()).keeping(options.keys()));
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
            long key = (long) node << Integer.SIZE | callee.number();
            int slot = 2 * (int) ((key * GOLDEN_RATIO) >>> -RECENT_BITS);
            if (recent[slot] != key) {
                remember(slot, key, callee);
            }
            node = nodes[depth] = (int) recent[slot + 1];
            profile.add(node, TraceReport.CALLS, called ? 1 : 0);
        }

        private void remember(int slot, long key, Callee callee) {
            recent[slot] = key;
            recent[slot + 1] = profile.child(
                    parentAt(depth),
                    frames.computeIfAbsent(
                            callee.number(),
                            (int _) -> profile.frame(callee.function().frame())));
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

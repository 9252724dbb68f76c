package dev.cyclescope.flow;

import dev.cyclescope.profile.Frame;
import dev.cyclescope.profile.Metric;
import dev.cyclescope.profile.Origin;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.ReportOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// Fills a [Profile] with the exact call tree of a trace: instructions, calls and, if the trace has it, time.
///
/// ```java
/// var tree = new TraceProfile(trace, ReportOptions.DEFAULT);
/// trace.calls(tree::sinkFor);
/// Profile profile = tree.profile();
/// ```
public final class TraceProfile {
    public static final int INSTRUCTIONS = 0;
    public static final int CALLS = 1;
    public static final int TIME = 2;

    private final Profile profile;
    private final ReportOptions options;
    private final boolean timed;
    /// By the number of a callee: that of its frame, plus one.
    private int[] frames = new int[256];

    public TraceProfile(Trace trace, ReportOptions options) {
        var metrics = new ArrayList<>(List.of(Metric.count("instructions"), new Metric("calls", "count", false)));
        timed = trace.clock() != Trace.Clock.NONE;
        if (timed) {
            metrics.add(
                    trace.clock() == Trace.Clock.TICKS
                            ? Metric.count("ticks")
                            : new Metric("time", "nanoseconds", true));
        }
        profile = new Profile(trace.mechanism(), metrics, INSTRUCTIONS);
        this.options = options;
    }

    public Profile profile() {
        return profile;
    }

    public CallSink sinkFor(TracedThread thread) {
        return new Path(thread);
    }

    private int frameOf(Callee callee) {
        if (callee.number() >= frames.length) {
            frames = Arrays.copyOf(frames, 2 * callee.number());
        }
        if (frames[callee.number()] == 0) {
            frames[callee.number()] = 1
                    + profile.frame(new Frame(
                            callee.function().name(), callee.function().module()));
        }
        return frames[callee.number()] - 1;
    }

    private final class Path implements CallSink {
        private int[] nodes = new int[16];
        private int depth;

        Path(TracedThread thread) {
            nodes[0] = profile.root(
                    new Origin(thread.command(), thread.pid(), thread.tid(), options.byCpu() ? thread.cpu() : -1));
        }

        @Override
        public void enter(Callee callee, boolean called, long time) {
            int node = profile.child(nodes[options.callChains() ? depth : 0], frameOf(callee));
            if (++depth == nodes.length) {
                nodes = Arrays.copyOf(nodes, 2 * depth);
            }
            nodes[depth] = node;
            profile.add(node, CALLS, called ? 1 : 0);
        }

        @Override
        public void exit(Callee callee, long time) {
            depth--;
        }

        @Override
        public void ran(long instructions, long duration, long time) {
            profile.add(nodes[depth], INSTRUCTIONS, instructions);
            if (timed) {
                profile.add(nodes[depth], TIME, duration);
            }
        }
    }
}

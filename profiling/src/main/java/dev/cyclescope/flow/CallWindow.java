package dev.cyclescope.flow;

import dev.cyclescope.profile.SampleFilter;
import java.util.ArrayList;
import java.util.List;

/// Shows a sink only what a filter accepts. Calls that are open when the window opens or closes are entered and exited
/// there, so entries and exits still match.
public final class CallWindow implements CallSink {
    private final CallSink sink;
    private final SampleFilter filter;
    private final List<Callee> stack = new ArrayList<>();
    private boolean threadIsWanted;
    private boolean open;
    private long latest = FlowSink.NO_TIME;

    private CallWindow(CallSink sink, TracedThread thread, SampleFilter filter) {
        this.sink = sink;
        this.filter = filter;
        threadIsWanted = thread.passes(filter);
    }

    /// @param thread the one that `sink` is for
    public static CallSink around(CallSink sink, TracedThread thread, SampleFilter filter) {
        return filter.restrictsRecords() ? new CallWindow(sink, thread, filter) : sink;
    }

    /// Opens or closes the window as the time requires, and returns whether it is open.
    private boolean reach(long time) {
        boolean wanted = threadIsWanted && time >= filter.fromNanos() && time <= filter.toNanos();
        if (wanted && !open) {
            stack.forEach(callee -> sink.enter(callee, false, Math.max(latest, filter.fromNanos())));
        } else if (open && !wanted) {
            stack.reversed().forEach(callee -> sink.exit(callee, Math.min(time, filter.toNanos())));
        }
        latest = time;
        open = wanted;
        return wanted;
    }

    @Override
    public void moved(TracedThread thread) {
        threadIsWanted = thread.passes(filter);
        if (!threadIsWanted) {
            reach(latest);
        }
        sink.moved(thread);
    }

    @Override
    public void enter(Callee callee, boolean called, long time) {
        if (reach(time)) {
            sink.enter(callee, called, time);
        }
        stack.add(callee);
    }

    @Override
    public void exit(Callee callee, long time) {
        if (reach(time)) {
            sink.exit(callee, time);
        }
        stack.removeLast();
    }

    /// Work that straddles an end of the window counts in proportion to its time inside.
    @Override
    public void ran(long instructions, long duration, long time) {
        long last = Math.min(time, filter.toNanos());
        long start = Math.max(time - duration, filter.fromNanos());
        if (start <= last && reach(last)) {
            // The window's last nanosecond is all inside it.
            long inside = (last < time ? last + 1 : time) - start;
            long share = inside == duration ? instructions : Math.round((double) instructions * inside / duration);
            sink.ran(share, inside, last);
        }
        reach(time);
    }

    @Override
    public void event(FlowEvent event, long time) {
        if (reach(time)) {
            sink.event(event, time);
        }
    }
}

package dev.cyclescope.flow;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.internal.flow.CallStack;
import dev.cyclescope.internal.flow.Callees;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Turns branches into each thread's entries to and exits from functions. It needs every branch that calls, returns
/// or leaves its function, and ignores the rest. Call [#finish] after the last.
public final class CallTracker implements FlowSink {
    private final Function<TracedThread, CallSink> sinks;
    private final Callees callees = new Callees();
    private final Map<Long, CallStack> stacks = new LinkedHashMap<>();
    private @Nullable CallStack stack;
    private long counted;

    /// @param sinks is asked once for each thread
    public CallTracker(Function<TracedThread, CallSink> sinks) {
        this.sinks = sinks;
    }

    @Override
    public void thread(TracedThread thread, long instructions) {
        if (stack != null) {
            account(instructions, NO_TIME);
        }
        callees.use(thread.code());
        // Each CPU has an idle thread of its own, though all have the id 0.
        long key = thread.tid() > 0 ? thread.tid() : -2L - thread.cpu();
        CallStack found = stacks.computeIfAbsent(key, _ -> new CallStack(thread, callees, sinks.apply(thread)));
        found.continueAs(thread);
        stack = found;
    }

    @Override
    public void branch(BranchKind kind, long from, long to, long instructions, long time) {
        if (kind != BranchKind.INDIRECT_JUMP || !requireNonNull(stack).isWithinFunction(to)) {
            account(instructions, time).branch(kind, from, to);
        }
    }

    @Override
    public void event(FlowEvent event, long instructions, long time) {
        account(instructions, time).event(event);
    }

    private CallStack account(long instructions, long time) {
        CallStack current = requireNonNull(stack, "no thread has been named");
        current.advance(instructions - counted, time);
        counted = instructions;
        return current;
    }

    /// Exits the functions that are still open.
    public void finish() {
        stacks.values().forEach(CallStack::clear);
    }
}

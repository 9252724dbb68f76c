package dev.cyclescope.internal.flow;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.CallSink;
import dev.cyclescope.flow.Callee;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.TracedThread;
import java.util.Arrays;
import java.util.function.IntPredicate;

/// The open calls of one thread, as far as its branches show them.
///
/// - A return closes the call whose next instruction it goes to, and all above it.
/// - A jump to another function is a tail call, which stays above its caller until their shared return.
/// - A stub gives way to the function that it jumps to.
/// - An indirect jump into the middle of an open function is a `longjmp` or an exception, and unwinds to it.
/// - Where tracing resumes somewhere new, as in a signal handler, that function goes on top of what was interrupted.
@SuppressWarnings("ReferenceEquality") // There is one object for each callee, thread and code.
public final class CallStack {
    // How a frame came to be above the one below it.
    private static final byte CALLED = 0;
    private static final byte JUMPED = 1;
    private static final byte INTERRUPTED = 2;
    /// An interruption whose handler has returned, to code that will end it.
    private static final byte SPENT = 3;

    private static final byte UNKNOWN = 4;

    private static final int LONGEST_INSTRUCTION = 15;
    private static final int MAX_TAIL_CALLS = 8;
    private static final int MAX_SEARCH = 4096;
    private static final int MAX_DEPTH = 1 << 20;

    private final Callees callees;
    private final CallSink sink;
    private TracedThread thread;

    private Callee[] frames = new Callee[16];
    private byte[] links = new byte[16];
    /// The address of the call, or of the instruction that was interrupted.
    private long[] sites = new long[16];

    private int depth;
    private Callee top = Callees.GAP;
    private long time = FlowSink.NO_TIME;
    private boolean running;
    private boolean afterGap;
    /// Where the thread was when we last saw it.
    private long pausedAt;

    public CallStack(TracedThread thread, Callees callees, CallSink sink) {
        this.thread = thread;
        this.callees = callees;
        this.sink = sink;
    }

    public void continueAs(TracedThread now) {
        if (now.code() != thread.code() && depth > 0 && !running && !isStillMapped(now.code())) {
            clear();
        }
        if (now != thread) {
            thread = now;
            sink.moved(now);
        }
    }

    /// It is not after an `exec`.
    private boolean isStillMapped(CodeSpace code) {
        return code.functionAt(pausedAt).equals(thread.code().functionAt(pausedAt));
    }

    public void advance(long instructions, long now) {
        long duration = running && time != FlowSink.NO_TIME ? Math.max(0, now - time) : 0;
        time = Math.max(time, now);
        if (depth > 0) {
            sink.ran(instructions, duration, time);
        }
    }

    public boolean isWithinFunction(long address) {
        return top.function().contains(address);
    }

    public void event(FlowEvent event) {
        sink.event(event, time);
        if (event instanceof FlowEvent.Gap gap) {
            running = false;
            afterGap = true;
            if (gap.cause() == FlowEvent.Cause.NOT_RECORDED) {
                clear();
            }
        }
    }

    public void branch(BranchKind kind, long from, long to) {
        if (kind == BranchKind.CALL) {
            push(callees.at(to), CALLED, from, true);
        } else if (kind == BranchKind.RETURN && depth > 0) {
            returnTo(to);
        } else {
            otherBranch(kind, from, to);
        }
    }

    private void otherBranch(BranchKind kind, long from, long to) {
        if (kind == BranchKind.END) {
            running = false;
            pausedAt = from != 0 ? from : pausedAt;
        } else if (kind == BranchKind.BEGIN || depth == 0) {
            begin(to);
        } else if (to == 0) {
            pausedAt = from;
        } else if (kind == BranchKind.SYSCALL || kind == BranchKind.INTERRUPT) {
            push(callees.at(to), INTERRUPTED, from, true);
        } else if (kind == BranchKind.FAR_RETURN) {
            farReturnTo(to);
        } else {
            jump(to, kind == BranchKind.INDIRECT_JUMP || kind == BranchKind.ABORT, true);
        }
    }

    private void returnTo(long to) {
        int frame = startOfTailCalls();
        if (!returnsTo(frame, to)) {
            int matching = to == 0 ? -1 : search(candidate -> returnsTo(candidate, to));
            if (matching < 0 && links[frame] != CALLED) {
                popTo(frame + 1);
                replace(callees.at(to), false);
                links[frame] = links[frame] == INTERRUPTED ? SPENT : links[frame];
                return;
            }
            frame = matching >= 0 ? matching : frame;
        }
        popTo(frame);
        if (to != 0 && !isWithinFunction(to)) {
            // A retpoline jumps by returning.
            jump(to, true, top.isStub());
        }
    }

    private int startOfTailCalls() {
        int frame = depth - 1;
        while (links[frame] == JUMPED) {
            frame--;
        }
        return frame;
    }

    private boolean returnsTo(int frame, long address) {
        return links[frame] == CALLED && Long.compareUnsigned(address - sites[frame] - 1, LONGEST_INSTRUCTION) < 0;
    }

    /// A system call resumes after its instruction, and an interrupt at it.
    private static boolean resumes(long pausedAt, long address) {
        return Long.compareUnsigned(address - pausedAt, LONGEST_INSTRUCTION) <= 0;
    }

    private void jump(long to, boolean mayUnwind, boolean mayCall) {
        Callee callee = callees.at(to);
        if (callee == top) {
            return;
        }
        boolean called = mayCall && to == callee.function().start();
        int first = startOfTailCalls();
        boolean unwinds =
                mayUnwind && !called && !top.isStub() && callee.function().start() != 0;
        int open = search(unwinds ? depth - MAX_SEARCH : first, frame -> frames[frame] == callee);
        if (open >= 0) {
            popTo(open + 1);
            if (called) {
                replace(callee, true);
            }
        } else if (top.isStub() || depth - first > MAX_TAIL_CALLS) {
            replace(callee, called);
        } else {
            push(callee, JUMPED, 0, called);
        }
    }

    private void farReturnTo(long to) {
        int frame = search(candidate -> links[candidate] == INTERRUPTED || links[candidate] == SPENT);
        if (to >= 0 && top.inKernel()) {
            frame = search(candidate -> !frames[candidate].inKernel()) + 1;
        }
        if (frame < 0) {
            returnTo(to);
            return;
        }
        pausedAt = sites[frame];
        popTo(frame);
        resume(to);
    }

    private void begin(long to) {
        running = true;
        if (afterGap && depth > 0) {
            int earlier = search(frame -> frames[frame] == Callees.GAP);
            popTo(earlier >= 0 ? earlier : depth);
            push(Callees.GAP, UNKNOWN, 0, false);
            push(callees.at(to), UNKNOWN, 0, false);
        } else {
            resume(to);
        }
        afterGap = false;
    }

    private void resume(long to) {
        Callee callee = callees.at(to);
        if (depth > 0 && callee == top && resumes(pausedAt, to)) {
            return;
        }
        int finished = search(frame -> returnsTo(frame, to)
                || ((links[frame] == INTERRUPTED || links[frame] == SPENT) && resumes(sites[frame], to)));
        if (finished >= 0) {
            popTo(finished);
        } else if (depth > 0 && links[depth - 1] == SPENT && callee != top) {
            pausedAt = sites[depth - 1];
            popTo(depth - 1);
        }
        if (depth == 0 || callee != top) {
            push(callee, INTERRUPTED, pausedAt, to == callee.function().start());
        }
    }

    private int search(IntPredicate wanted) {
        return search(depth - MAX_SEARCH, wanted);
    }

    /// The innermost wanted frame from `lowest` up, or -1.
    private int search(int lowest, IntPredicate wanted) {
        for (int frame = depth - 1; frame >= Math.max(0, lowest); frame--) {
            if (wanted.test(frame)) {
                return frame;
            }
        }
        return -1;
    }

    private void push(Callee callee, byte link, long site, boolean called) {
        if (depth == frames.length) {
            makeRoom();
        }
        frames[depth] = top = callee;
        links[depth] = depth == 0 ? UNKNOWN : link;
        sites[depth++] = site;
        sink.enter(callee, called, time);
    }

    private void makeRoom() {
        if (depth == MAX_DEPTH) {
            // No real stack is so deep: these calls will never return.
            clear();
        } else {
            frames = Arrays.copyOf(frames, 2 * depth);
            links = Arrays.copyOf(links, 2 * depth);
            sites = Arrays.copyOf(sites, 2 * depth);
        }
    }

    private void replace(Callee callee, boolean called) {
        popTo(depth - 1);
        push(callee, links[depth], sites[depth], called);
    }

    /// Leaves that many frames.
    private void popTo(int count) {
        while (depth > count) {
            sink.exit(frames[--depth], time);
        }
        top = depth == 0 ? Callees.GAP : frames[depth - 1];
    }

    public void clear() {
        popTo(0);
    }
}

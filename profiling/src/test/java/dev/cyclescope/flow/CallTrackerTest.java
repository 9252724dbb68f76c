package dev.cyclescope.flow;

import static dev.cyclescope.flow.BranchKind.BEGIN;
import static dev.cyclescope.flow.BranchKind.CALL;
import static dev.cyclescope.flow.BranchKind.END;
import static dev.cyclescope.flow.BranchKind.FAR_RETURN;
import static dev.cyclescope.flow.BranchKind.INDIRECT_JUMP;
import static dev.cyclescope.flow.BranchKind.INTERRUPT;
import static dev.cyclescope.flow.BranchKind.JUMP;
import static dev.cyclescope.flow.BranchKind.RETURN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.symbols.SymbolOptions;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/// Each branch takes 10 ns and comes after 10 instructions.
class CallTrackerTest {
    private static final long MAIN = 0x100;
    private static final long A = 0x200;
    private static final long B = 0x300;
    private static final long STUB = 0x400;

    private final StringBuilder calls = new StringBuilder();
    private SampleFilter filter = SampleFilter.ALL;
    private long ran;
    private long now;

    private final CallTracker tracker = new CallTracker(thread -> CallWindow.around(
            new CallSink() {
                @Override
                public void enter(Callee callee, boolean called, long time) {
                    calls.append(called ? "" : "~")
                            .append(callee.function().name())
                            .append('(');
                }

                @Override
                public void exit(Callee callee, long time) {
                    calls.append(')');
                }

                @Override
                public void ran(long instructions, long duration, long time) {
                    ran += duration;
                }
            },
            thread,
            filter));

    private CallTrackerTest start() {
        var images = new CodeImages();
        List<String> names = List.of("main", "a", "b", "b@plt");
        for (int i = 0; i < names.size(); i++) {
            images.addMemory(MAIN * (i + 1), MemorySegment.ofArray(new byte[0x100]), names.get(i));
        }
        tracker.thread(new TracedThread(1, 1, 0, "test", images.build(SymbolOptions.DEFAULT)), 0);
        return then(BEGIN, 0, MAIN);
    }

    private CallTrackerTest then(BranchKind kind, long from, long to) {
        tracker.branch(kind, from, to, now, now);
        now += 10;
        return this;
    }

    /// Shows how deep the stack is by calling `a`.
    private String finish() {
        then(CALL, 0, A).tracker.finish();
        return calls.toString();
    }

    @Test
    void aTailCallReturnsWithItsCaller() {
        assertThat(start().then(CALL, MAIN, A)
                        .then(JUMP, A + 9, B)
                        .then(RETURN, B, MAIN + 5)
                        .finish())
                .isEqualTo("main(a(b())a())");
    }

    @Test
    void tailCallsInACircleDoNotPileUp() {
        start().then(CALL, MAIN, A);
        for (int i = 0; i < 3; i++) {
            then(JUMP, A + 9, B).then(JUMP, B + 9, A);
        }
        assertThat(then(RETURN, A, MAIN + 5).finish()).isEqualTo("main(" + "a(b())".repeat(3) + "a()a())");
    }

    @Test
    void aStubGivesWayToItsTarget() {
        assertThat(start().then(CALL, MAIN, STUB)
                        .then(INDIRECT_JUMP, STUB, B)
                        .then(RETURN, B, MAIN + 5)
                        .finish())
                .isEqualTo("main(b@plt()b()a())");
    }

    @Test
    void aJumpIntoAnOpenFunctionUnwinds() {
        assertThat(start().then(CALL, MAIN, A)
                        .then(CALL, A, B)
                        .then(INDIRECT_JUMP, B, MAIN + 0x40)
                        .finish())
                .isEqualTo("main(a(b())a())");
    }

    @Test
    void aReturnMayPassSeveralFrames() {
        assertThat(start().then(CALL, MAIN, A)
                        .then(CALL, A, B)
                        .then(RETURN, B, MAIN + 5)
                        .finish())
                .isEqualTo("main(a(b())a())");
    }

    @Test
    void aReturnFromTheFirstFunctionFindsItsCaller() {
        assertThat(start().then(RETURN, MAIN, B + 5).finish()).isEqualTo("main()~b(a())");
    }

    @Test
    void anInterruptNestsUntilItReturns() {
        assertThat(start().then(INTERRUPT, MAIN + 7, B)
                        .then(FAR_RETURN, B + 1, MAIN + 7)
                        .finish())
                .isEqualTo("main(b()a())");
    }

    @Test
    void aSignalHandlerNestsAndTimeOutsideTheTraceIsLeftOut() {
        assertThat(start().then(END, MAIN + 7, 0)
                        .then(BEGIN, 0, B)
                        .then(END, B + 3, 0)
                        .then(BEGIN, 0, MAIN + 7)
                        .finish())
                .isEqualTo("main(b()a())");
        assertThat(ran).isEqualTo(30);
    }

    @Test
    void aGapShowsUntilAReturnProvesWhereWeAre() {
        start().then(CALL, MAIN, A).tracker.event(new FlowEvent.Gap(FlowEvent.Cause.OVERFLOW, 0, 0), now, now);
        assertThat(then(BEGIN, 0, B + 1).then(RETURN, B + 2, MAIN + 5).finish()).isEqualTo("main(a(~[gap](~b()))a())");
    }

    @Test
    void aWindowCutsCallsAtItsEnds() {
        filter = new SampleFilter(Set.of(), Set.of(), Set.of(), Set.of(), Set.of(), 15, 33);
        assertThat(start().then(CALL, MAIN, A)
                        .then(CALL, A, B)
                        .then(RETURN, B, A + 5)
                        .then(RETURN, A + 5, MAIN + 5)
                        .finish())
                .isEqualTo("~main(~a(b()))");
        assertThat(ran).as("both ends are included").isEqualTo(19);
    }
}

package dev.cyclescope.internal.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.internal.causes.Blame;
import dev.cyclescope.internal.causes.JitHistory;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Sign;
import dev.cyclescope.internal.cpu.InterruptMarks;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.Options;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Holds what an ordinary user is told against the kernel's tracepoints, iteration by iteration.
class InterruptAgreementTest {
    private static final int INTERRUPTS = 500;

    @Test
    void marksAgreeWithTracepoints() {
        assumeTrue(InterruptMarks.work(Kernel.real()), "this processor leaves no marks");
        try (var probe = new Probe(Kernel.real(), Options.DEFAULT.withEvents(), true)) {
            assumeTrue(probe.watch().namesInterrupts(), "tracepoints need root");
            var blame = new Blame(new Row(1), new JitHistory(), -1, 1);
            int traced = 0;
            int told = 0;
            int both = 0;
            for (long start = System.nanoTime(); traced < INTERRUPTS; ) {
                assumeTrue(System.nanoTime() - start < 60_000_000_000L, "this CPU takes too few interrupts");
                probe.begin();
                Row row = probe.end();
                // A fault or a switch may have taken its interrupt in the kernel, where marks do not see.
                if (row.isQuiet()
                        || row.has(Sign.FAULTS)
                        || row.has(Sign.BLOCKED_NANOS)
                        || row.has(Sign.PREEMPTED_NANOS)) {
                    continue;
                }
                boolean inTracepoints = row.has(Sign.INTERRUPTS);
                Stream.of(Sign.INTERRUPTS, Sign.INTERRUPT_NANOS, Sign.INTERRUPT_SOURCE)
                        .forEach(sign -> row.set(sign, 0));
                blame.weigh(row);
                boolean inCauses = blame.causes().contains(Cause.INTERRUPT);
                traced += inTracepoints ? 1 : 0;
                told += inCauses ? 1 : 0;
                both += inTracepoints && inCauses ? 1 : 0;
            }
            System.out.println("interrupts: " + traced + " traced, " + told + " marked, " + both + " both");
            assertThat(both).isGreaterThanOrEqualTo(Math.max(traced, told) * 99 / 100);
        }
    }
}

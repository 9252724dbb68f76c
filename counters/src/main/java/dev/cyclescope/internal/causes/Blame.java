package dev.cyclescope.internal.causes;

import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.measure.Cause;
import java.util.ArrayList;
import java.util.List;

/// Weighs the signs of a slow iteration. A sign is evidence only so far as it goes beyond a typical iteration's.
///
/// Every cause with evidence is listed. To find the main one, the causes take turns to claim the excess time: first
/// those whose length was measured, and then the others, each up to what it can plausibly cost.
public final class Blame {
    // Generous, since in a virtual machine each of these also enters the host.
    private static final long MINOR_FAULT_NANOS = 500_000;
    private static final long MIGRATION_NANOS = 200_000;
    private static final long INTERRUPT_NANOS = 50_000;
    /// Extra instructions may be slower than the usual ones, since their code and data are cold.
    private static final int EXTRA_WORK_SLOWNESS = 4;
    /// A disturbed stamp starts over, which adds its own instructions.
    private static final int RESTART_INSTRUCTIONS = 500;

    private static final int LEAST_EXTRA_INSTRUCTIONS = 8;
    /// The main cause must account for one part in this many of the excess.
    private static final int LEAST_PART = 5;

    private static final List<Cause> CAUSES = List.of(Cause.values());

    private final Row typical;
    private final JitHistory jit;
    private final int workColumn;
    private final double nanosPerTick;
    private final long[] claims = new long[CAUSES.size()];
    private int found;
    private long excessNanos;
    private long unclaimedNanos;

    /// @param workColumn the column of user-mode instructions, or -1
    public Blame(Row typical, JitHistory jit, int workColumn, double nanosPerTick) {
        this.typical = typical;
        this.jit = jit;
        this.workColumn = workColumn;
        this.nanosPerTick = nanosPerTick;
    }

    /// Returns the main cause, and leaves them all for [#causes].
    public Cause weigh(Row row) {
        found = 0;
        excessNanos = Math.max(0, Math.round((double) (row.ticks() - typical.ticks()) * nanosPerTick));
        unclaimedNanos = excessNanos;
        if (!row.isQuiet()) {
            claimMeasured(row);
        }
        if (jit.finding(row.iteration) != null) {
            claim(Cause.JIT, Long.MAX_VALUE);
        }
        claimWork(row);
        if (!row.isQuiet()) {
            claimPlausible(row);
        }
        return main();
    }

    private void claimMeasured(Row row) {
        long preempted = timeBeyondTypical(row, Sign.PREEMPTED_NANOS);
        long blocked = timeBeyondTypical(row, Sign.BLOCKED_NANOS);
        long throttled = timeBeyondTypical(row, Sign.THROTTLED_NANOS);
        // A concurrent collector's pauses are short, but a thread that asked for it, or for memory, waits it out.
        long paused = Math.max(timeBeyondTypical(row, Sign.SAFEPOINT_NANOS), row.has(Sign.GC_CYCLE) ? blocked : 0);
        claimIfAny(Cause.THROTTLED, throttled);
        claimIfAny(Cause.SAFEPOINT, paused);
        long waited = Math.max(0, blocked - paused);
        if (beyondTypical(row, Sign.MAJOR_FAULTS) > 0) {
            claim(Cause.PAGE_FAULT, waited);
            waited = 0;
        }
        // The kernel moves a running thread by preempting it.
        long moving = row.has(Sign.TO_CPU) && preempted < MIGRATION_NANOS ? preempted : 0;
        claimIfAny(Cause.MIGRATED, moving);
        if (preempted > throttled) {
            claim(Cause.PREEMPTED, Math.max(0, preempted - throttled - moving));
        }
        if (blocked > 0) {
            claim(Cause.BLOCKED, waited);
        }
        claimIfAny(Cause.INTERRUPT, timeBeyondTypical(row, Sign.INTERRUPT_NANOS));
    }

    private void claimWork(Row row) {
        long extra = extraInstructions(row);
        long usual = workColumn < 0 ? 0 : typical.values[workColumn];
        if (extra > Math.max(usual / 50, row.isQuiet() ? LEAST_EXTRA_INSTRUCTIONS : RESTART_INSTRUCTIONS)) {
            double nanosEach = (double) typical.ticks() * nanosPerTick / (double) Math.max(1, usual);
            claim(Cause.MORE_WORK, Math.round((double) extra * nanosEach * EXTRA_WORK_SLOWNESS));
        }
    }

    long extraInstructions(Row row) {
        // A scaled count is an estimate, and no evidence.
        return workColumn < 0 || row.has(Sign.UNCOUNTED_MILLIONTHS) || typical.values[workColumn] == Region.MISSING
                ? 0
                : row.values[workColumn] - typical.values[workColumn];
    }

    private void claimPlausible(Row row) {
        // Going off the CPU and coming back costs time on it too.
        for (int i = Cause.PREEMPTED.ordinal(); i <= Cause.BLOCKED.ordinal(); i++) {
            if ((found & 1 << i) != 0 && claims[i] > 0) {
                claim(CAUSES.get(i), Math.min(claims[i], INTERRUPT_NANOS));
            }
        }
        claimIfAny(Cause.PAGE_FAULT, beyondTypical(row, Sign.FAULTS) * MINOR_FAULT_NANOS);
        if (row.has(Sign.TO_CPU)) {
            claim(Cause.MIGRATED, MIGRATION_NANOS);
        }
        // A fault leaves the same mark as an interrupt.
        long marks = row.has(Sign.FAULTS) ? 0 : beyondTypical(row, Sign.MARKED);
        claimIfAny(Cause.INTERRUPT, Math.max(marks, beyondTypical(row, Sign.INTERRUPTS)) * INTERRUPT_NANOS);
    }

    private long beyondTypical(Row row, Sign sign) {
        return Math.max(0, row.get(sign) - typical.get(sign));
    }

    /// Where every iteration has some, half of them have a little more than the median.
    private long timeBeyondTypical(Row row, Sign sign) {
        long nanos = beyondTypical(row, sign);
        return typical.has(sign) && nanos < excessNanos / 10 ? 0 : nanos;
    }

    private void claimIfAny(Cause cause, long nanos) {
        if (nanos > 0) {
            claim(cause, nanos);
        }
    }

    private void claim(Cause cause, long nanos) {
        int index = cause.ordinal();
        long granted = Math.min(nanos, unclaimedNanos);
        claims[index] = granted + ((found & 1 << index) == 0 ? 0 : claims[index]);
        found |= 1 << index;
        unclaimedNanos -= granted;
    }

    private Cause main() {
        int main = -1;
        for (int left = found; left != 0; left &= left - 1) {
            int index = Integer.numberOfTrailingZeros(left);
            main = main < 0 || claims[index] > claims[main] ? index : main;
        }
        if (main >= 0 && excessNanos - unclaimedNanos >= excessNanos / LEAST_PART) {
            return CAUSES.get(main);
        }
        found |= 1 << Cause.UNEXPLAINED.ordinal();
        return Cause.UNEXPLAINED;
    }

    /// The causes of the row last weighed, most specific first.
    public List<Cause> causes() {
        var causes = new ArrayList<Cause>(Integer.bitCount(found));
        for (int left = found; left != 0; left &= left - 1) {
            causes.add(CAUSES.get(Integer.numberOfTrailingZeros(left)));
        }
        return causes;
    }

    /// By how much the row last weighed was longer than a typical one.
    public long excessNanos() {
        return excessNanos;
    }

    JitHistory jit() {
        return jit;
    }
}

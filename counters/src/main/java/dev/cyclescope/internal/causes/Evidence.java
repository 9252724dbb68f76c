package dev.cyclescope.internal.causes;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.Units;
import dev.cyclescope.measure.Cause;

/// Puts the signs behind a cause into words.
public final class Evidence {
    private final Watch watch;
    private final Blame blame;

    public Evidence(Watch watch, Blame blame) {
        this.watch = watch;
        this.blame = blame;
    }

    /// Which sort of the cause it was, such as the name of an interrupt; empty for a cause of one sort.
    public String kind(Cause cause, Row row) {
        return switch (cause) {
            case SAFEPOINT -> watch.safepointName(row);
            case JIT -> requireNonNull(blame.jit().finding(row.iteration)).kind();
            case PAGE_FAULT -> row.has(Sign.MAJOR_FAULTS) ? "major" : "minor";
            case INTERRUPT -> watch.interruptName(row);
            default -> "";
        };
    }

    public String describe(Cause cause, Row row) {
        return switch (cause) {
            case SAFEPOINT -> safepoint(row);
            case JIT -> requireNonNull(blame.jit().finding(row.iteration)).evidence();
            case PAGE_FAULT -> faults(row);
            case THROTTLED -> "stopped by the cgroup's CPU quota for " + time(row, Sign.THROTTLED_NANOS);
            case PREEMPTED -> "runnable but off the CPU for " + time(row, Sign.PREEMPTED_NANOS);
            case BLOCKED -> "asleep or waiting for " + time(row, Sign.BLOCKED_NANOS);
            case MIGRATED -> "moved from CPU " + (row.get(Sign.FROM_CPU) - 1) + " to CPU " + (row.get(Sign.TO_CPU) - 1);
            case INTERRUPT -> interrupts(row);
            case MORE_WORK -> Units.count(blame.extraInstructions(row)) + " more instructions than is typical";
            case UNEXPLAINED ->
                row.has(Sign.RING_OVERFLOW)
                        ? "the kernel's records of it were lost"
                        : row.isQuiet() ? "nothing was seen" : "what was seen is too small to account for it";
        };
    }

    private String safepoint(Row row) {
        boolean timed = row.get(Sign.SAFEPOINT_NANOS) != Safepoints.UNFINISHED;
        return kind(Cause.SAFEPOINT, row)
                + (row.has(Sign.GC_CYCLE) ? ", a whole cycle" : "")
                + (timed ? ", paused for " + time(row, Sign.SAFEPOINT_NANOS) : "");
    }

    private static String faults(Row row) {
        long faults = row.get(Sign.FAULTS);
        return (row.has(Sign.RING_OVERFLOW) ? "at least " : "")
                + Units.count(faults)
                + (faults == 1 ? " fault" : " faults")
                + (row.has(Sign.MAJOR_FAULTS) ? " (" + Units.count(row.get(Sign.MAJOR_FAULTS)) + " major)" : "")
                + (faults == 1 ? " at 0x" : ", the first at 0x")
                + Long.toHexString(row.get(Sign.FIRST_FAULT_ADDRESS));
    }

    private String interrupts(Row row) {
        long others = row.get(Sign.INTERRUPTS) - 1;
        return kind(Cause.INTERRUPT, row)
                + (others > 0 ? " and " + Units.count(others) + " more" : "")
                + (row.has(Sign.INTERRUPT_NANOS) ? ", " + time(row, Sign.INTERRUPT_NANOS) + " in handlers" : "");
    }

    private static String time(Row row, Sign sign) {
        return Units.duration((double) row.get(sign));
    }
}

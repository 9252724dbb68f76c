package dev.cyclescope.internal.causes;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.cpu.InterruptMarks;
import dev.cyclescope.internal.cpu.Stamp;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.measure.Cause;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Watches one thread for everything that can slow it, through words of memory that its stamps note.
public final class Watch implements AutoCloseable {
    private static final int MARKS = 0;
    private static final int RING_HEAD = 1;
    private static final int SYNC_TIME = 2;
    private static final int SAFEPOINT_TIME = 3;

    /// The count of marks, and a word that stays 0 in place of whatever cannot be watched.
    private final MemorySegment words = Arena.ofAuto().allocate(JAVA_LONG, 2);

    private final boolean marks;
    private final @Nullable KernelRecords records;
    private final @Nullable Safepoints safepoints;
    private final @Nullable Throttling throttling;
    private final double nanosPerTick = Clock.nanosPerTick();
    private final Map<Cause, String> unwatched = new EnumMap<>(Cause.class);

    /// @param runsJava whether the JVM can stop the thread between its stamps
    public Watch(Kernel kernel, boolean kernelPermitted, boolean runsJava) {
        marks = InterruptMarks.work(kernel);
        safepoints = runsJava ? Safepoints.find().orElse(null) : null;
        throttling = Throttling.find(kernel).orElse(null);
        records = openRecords(kernel, kernelPermitted);
        if (runsJava && safepoints == null) {
            unwatched.put(
                    Cause.SAFEPOINT,
                    "the JVM shares no counters; remove -XX:+PerfDisableSharedMem or -XX:-UsePerfData, and let it"
                            + " write to /tmp");
        }
        if (!marks && !namesInterrupts()) {
            unwatched.put(Cause.INTERRUPT, "this processor shows them only through tracepoints, which need root");
        }
    }

    private @Nullable KernelRecords openRecords(Kernel kernel, boolean kernelPermitted) {
        try {
            var opened = new KernelRecords(kernel, kernelPermitted);
            if (kernelPermitted) {
                opened.traceInterrupts();
            }
            return opened;
        } catch (RefusedException refused) {
            var lost = EnumSet.of(Cause.PAGE_FAULT, Cause.PREEMPTED, Cause.BLOCKED);
            if (!Stamp.tellsCpu(kernel)) {
                lost.add(Cause.MIGRATED);
            }
            lost.forEach(cause -> unwatched.put(cause, refused.refusal().text()));
            return null;
        }
    }

    public Region.Watched watched() {
        long zero = words.address() + Long.BYTES;
        long[] addresses = {
            words.address(),
            records == null ? zero : records.headAddress(),
            safepoints == null ? zero : safepoints.syncTimeAddress(),
            safepoints == null ? zero : safepoints.totalTimeAddress()
        };
        return new Region.Watched(addresses, marks);
    }

    /// Forgets what happened since the last iteration.
    public void catchUp() {
        if (throttling != null) {
            throttling.catchUp();
        }
        if (safepoints != null) {
            safepoints.catchUp();
        }
        if (records != null) {
            records.makeRoom();
        }
    }

    public static boolean sawAnything(Stamp opening, Stamp closing) {
        // One branch, which warming up is sure to take both ways.
        return changes(opening, closing) != 0;
    }

    /// Zero unless something was seen between the stamps.
    public static long changes(Stamp opening, Stamp closing) {
        return (opening.sum() ^ closing.sum()) | (opening.cpu() ^ closing.cpu());
    }

    /// Adds the signs of what happened between two stamps to `row`.
    public void read(Stamp opening, Stamp closing, Row row) {
        row.set(Sign.MARKED, closing.watched(MARKS) == opening.watched(MARKS) ? 0 : 1);
        if (opening.cpu() != closing.cpu()) {
            noteMove(opening.cpu(), closing.cpu(), row);
        }
        if (records != null) {
            records.read(opening.watched(RING_HEAD), closing.watched(RING_HEAD), row);
        }
        long syncNanos = closing.watched(SYNC_TIME) - opening.watched(SYNC_TIME);
        if (safepoints != null && syncNanos != 0) {
            safepoints.read(syncNanos, closing.watched(SAFEPOINT_TIME) - opening.watched(SAFEPOINT_TIME), row);
        }
        // A throttled thread looks preempted. Without the ring, only the iteration's length bounds the time.
        long absentNanos = records == null
                ? Math.round((double) (closing.ticks() - opening.ticks()) * nanosPerTick)
                : row.get(Sign.PREEMPTED_NANOS);
        if (throttling != null && absentNanos > Throttling.SHORTEST_NANOS) {
            row.set(Sign.THROTTLED_NANOS, Math.min(throttling.newNanos(), absentNanos));
        }
    }

    static void noteMove(int fromCpu, int toCpu, Row row) {
        row.set(Sign.FROM_CPU, fromCpu + 1L);
        row.set(Sign.TO_CPU, toCpu + 1L);
    }

    /// The causes that this cannot see, each with the reason.
    public Map<Cause, String> unwatched() {
        return Collections.unmodifiableMap(unwatched);
    }

    /// Tells apart the watches that take different paths through this code.
    public Object shape() {
        return List.of(records != null, safepoints != null, throttling != null);
    }

    public boolean namesInterrupts() {
        return records != null && records.interrupts().areOpen();
    }

    /// What the row's interrupt was, as far as can be told.
    String interruptName(Row row) {
        if (records == null) {
            return "interrupt, fault or signal";
        }
        return row.has(Sign.INTERRUPT_SOURCE)
                ? records.interrupts().name(row.get(Sign.INTERRUPT_SOURCE))
                : "unnamed interrupt";
    }

    String safepointName(Row row) {
        return requireNonNull(safepoints).name(row.get(Sign.SAFEPOINT_KIND));
    }

    @Override
    public void close() {
        if (records != null) {
            records.close();
        }
        if (throttling != null) {
            throttling.close();
        }
    }
}

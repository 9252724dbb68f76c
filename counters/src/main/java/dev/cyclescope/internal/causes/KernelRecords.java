package dev.cyclescope.internal.causes;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.Ring;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.linux.Tracefs;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.records.SampleLayout;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A ring in which the kernel notes each of a thread's page faults, context switches and, given the privilege,
/// interrupts. The records between two values of its head belong to the iteration between them, so an undisturbed
/// iteration costs no system call and no parsing.
final class KernelRecords implements AutoCloseable {
    static final SampleLayout LAYOUT =
            new SampleLayout(SampleLayout.IDENTIFIER | SampleLayout.TIME | SampleLayout.ADDR | SampleLayout.CPU);

    /// What an ordinary user may lock for each CPU by default: about 13,000 records in one iteration.
    private static final long RING_BYTES = 512 * 1024;

    private static final int LARGEST_RECORD_BYTES = 256;
    private static final int SAMPLE_ID = LAYOUT.inSample(SampleLayout.IDENTIFIER);
    private static final int SAMPLE_TIME = LAYOUT.inSample(SampleLayout.TIME);
    private static final int SAMPLE_ADDRESS = LAYOUT.inSample(SampleLayout.ADDR);
    private static final int TIME_BEFORE_END = LAYOUT.beforeEnd(SampleLayout.TIME);
    private static final int CPU_BEFORE_END = LAYOUT.beforeEnd(SampleLayout.CPU);

    private final Kernel kernel;
    private final List<PerfEvent> events = new ArrayList<>();
    private final Ring ring;
    private final RecordCursor cursor;
    private final long headAddress;
    private final long faultId;
    private final long majorFaultId;
    private final Interrupts interrupts;
    private long released;
    private long switchedOutAt;
    private int switchedOutOn;
    private @Nullable Sign absence;

    /// @throws RefusedException if the kernel gives no ring
    KernelRecords(Kernel kernel, boolean kernelPermitted) {
        this.kernel = kernel;
        interrupts = new Interrupts(kernel);
        // Each wake-up is an interrupt, so ask for as few as can be.
        EventAttr faults = software(EventAttr.SW_PAGE_FAULTS, kernelPermitted)
                .set(EventAttr.Flag.CONTEXT_SWITCH, true)
                .wakeupWatermark((int) RING_BYTES);
        try {
            faultId = open(faults).id();
            ring = Ring.map(events.getFirst(), RING_BYTES);
            majorFaultId = join(software(EventAttr.SW_PAGE_FAULTS_MAJOR, kernelPermitted));
        } catch (SystemCallException failure) {
            Refusal refusal = events.isEmpty() ? Refusal.ofOpen(kernel, faults, failure) : Refusal.ofMap();
            close();
            throw new RefusedException("page faults and context switches", refusal);
        }
        cursor = ring.cursor();
        headAddress = ring.headAddress();
    }

    private static EventAttr software(long config, boolean kernelPermitted) {
        return new EventAttr(EventAttr.TYPE_SOFTWARE, config).userOnly(!kernelPermitted);
    }

    /// Adds the interrupt tracepoints, if this user may have them.
    void traceInterrupts() {
        Tracefs.open(kernel).ifPresent(found -> {
            try (found) {
                interrupts.open(found, this::join);
            } catch (SystemCallException _) {
                // Marks still show interrupts, and the report says that they are unnamed.
            }
        });
    }

    private PerfEvent open(EventAttr attr) {
        attr.set(EventAttr.Field.SAMPLE_TYPE, attr.get(EventAttr.Field.SAMPLE_TYPE) | LAYOUT.sampleType())
                .set(EventAttr.Field.SAMPLE_PERIOD, 1)
                .set(EventAttr.Flag.SAMPLE_ID_ALL, true);
        events.add(PerfEvent.onThisThread(kernel, attr, null));
        return events.getLast();
    }

    private long join(EventAttr attr) {
        PerfEvent event = open(attr);
        event.writeTo(events.getFirst());
        return event.id();
    }

    Interrupts interrupts() {
        return interrupts;
    }

    long headAddress() {
        return headAddress;
    }

    /// Drops what happened between iterations, so that the next one has the whole ring.
    void makeRoom() {
        long head = Memory.getLong(headAddress);
        if (head != released) {
            release(head);
        }
    }

    private void release(long position) {
        released = position;
        ring.release(position);
    }

    /// Adds the signs in the records between two heads to `row`, and gives their space back.
    void read(long from, long to, Row row) {
        // A head is published after the records before it; this pairs with that.
        VarHandle.acquireFence();
        absence = null;
        interrupts.beginIteration();
        for (cursor.span(from, to); cursor.advance(); ) {
            if (cursor.type() == RecordCursor.SAMPLE) {
                sample(row);
            } else if (cursor.type() == RecordCursor.SWITCH) {
                contextSwitch(row);
            }
        }
        // The kernel's own record of a loss comes only once there is room again, and so in a later iteration.
        row.set(Sign.RING_OVERFLOW, to - released > ring.dataBytes() - LARGEST_RECORD_BYTES ? 1 : 0);
        release(to);
    }

    private void sample(Row row) {
        long id = cursor.i64(SAMPLE_ID);
        if (id == faultId) {
            if (!row.has(Sign.FAULTS)) {
                row.set(Sign.FIRST_FAULT_ADDRESS, cursor.i64(SAMPLE_ADDRESS));
            }
            row.add(Sign.FAULTS, 1);
        } else if (id == majorFaultId) {
            row.add(Sign.MAJOR_FAULTS, 1);
        } else {
            interrupts.note(id, cursor.i64(SAMPLE_TIME), cursor, row);
        }
    }

    private void contextSwitch(Row row) {
        long time = cursor.i64(cursor.size() - TIME_BEFORE_END);
        int cpu = cursor.i32(cursor.size() - CPU_BEFORE_END);
        if ((cursor.misc() & RecordCursor.MISC_SWITCH_OUT) != 0) {
            switchedOutAt = time;
            switchedOutOn = cpu;
            boolean preempted = (cursor.misc() & RecordCursor.MISC_SWITCH_OUT_PREEMPT) != 0;
            absence = preempted ? Sign.PREEMPTED_NANOS : Sign.BLOCKED_NANOS;
        } else if (absence != null) {
            row.add(absence, Math.max(1, time - switchedOutAt));
            absence = null;
            if (cpu != switchedOutOn) {
                Watch.noteMove(switchedOutOn, cpu, row);
            }
        }
    }

    @Override
    public void close() {
        events.reversed().forEach(PerfEvent::close);
        events.clear();
    }
}

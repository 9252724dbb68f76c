package dev.cyclescope.sampling;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Poller;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.Ring;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.perfdata.PerfDataWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/// A ring for each CPU, all of one size.
///
/// Each belongs to an idle event of the thread that empties them, so it outlives whichever sampled thread ends first.
final class Rings implements AutoCloseable {
    /// A third of a second of call chains at 30 kHz.
    private static final long USUAL_BYTES = 4 << 20;

    private static final long MOST_BYTES_IN_ALL = 256 << 20;
    private static final long MOST_BYTES_PER_WAKE_UP = 1 << 20;
    private static final long LARGEST_BYTES = 1 << 30;

    private final SortedMap<Integer, PerfEvent> owners = new TreeMap<>();
    private final List<Ring> rings = new ArrayList<>();
    private final long[] tails;
    private long bytes;

    Rings(Kernel kernel, Plan plan, long wantedBytes) {
        tails = new long[plan.cpus.cardinality()];
        long wanted = wantedBytes != 0
                ? Long.highestOneBit(2 * Math.min(wantedBytes, LARGEST_BYTES) - 1)
                : Long.highestOneBit(Math.clamp(MOST_BYTES_IN_ALL / tails.length, 512 << 10, USUAL_BYTES));
        for (bytes = Math.max(wanted, Libc.pageBytes()); !mapAll(kernel, plan); bytes /= 2) {
            close();
            if (bytes == Libc.pageBytes()) {
                throw new RefusedException(plan.items.getFirst().name, Refusal.ofMap());
            }
        }
        if (bytes < wanted && (wantedBytes != 0 || bytes < 512 << 10)) {
            plan.notes.add("the rings have only " + bytes / 1024 + " KiB each: "
                    + Refusal.ofMap().text());
        }
    }

    private boolean mapAll(Kernel kernel, Plan plan) {
        var idle = new EventAttr(EventAttr.TYPE_SOFTWARE, EventAttr.SW_DUMMY)
                .userOnly(true)
                .set(EventAttr.Flag.DISABLED, true);
        plan.attributes.clocked(idle).wakeupWatermark((int) Math.min(bytes / 2, MOST_BYTES_PER_WAKE_UP));
        try {
            for (int cpu : plan.cpus.stream().toArray()) {
                var owner = new PerfEvent(kernel, idle, Kernel.THIS_THREAD, cpu, null);
                owners.put(cpu, owner);
                rings.add(Ring.map(owner, bytes));
                if (rings.getLast().dataBytes() < bytes) {
                    return false;
                }
            }
            return true;
        } catch (SystemCallException refusal) {
            if (refusal.errno() == Errno.EPERM || refusal.errno() == Errno.ENOMEM) {
                return false;
            }
            close();
            throw plan.refused(plan.items.getFirst(), refusal);
        }
    }

    PerfEvent owner(int cpu) {
        return requireNonNull(owners.get(cpu));
    }

    Poller poller() {
        return new Poller(List.copyOf(owners.values()));
    }

    long bytes() {
        return bytes;
    }

    /// @param evenIfEmpty for a rehearsal, which must take the same path
    void drain(PerfDataWriter writer, Observer observer, boolean evenIfEmpty) {
        for (int i = 0; i < tails.length; i++) {
            Ring ring = rings.get(i);
            long head = ring.head();
            if (head != tails[i] || evenIfEmpty) {
                ring.between(tails[i], head).forEach(writer::write);
                RecordCursor records = ring.cursor();
                records.span(tails[i], head);
                observer.look(records);
                ring.release(head);
                tails[i] = head;
            }
        }
    }

    @Override
    public void close() {
        owners.values().forEach(PerfEvent::close);
        owners.clear();
        rings.clear();
    }
}

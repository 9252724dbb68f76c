package dev.cyclescope.internal.counting;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.cpu.Stamp;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/// Events of one PMU, which the kernel puts on the hardware and takes off it together.
final class Group implements AutoCloseable {
    /// The position in the set of an event that is there only to show when its core type is in use.
    static final int PLACEHOLDER = -1;

    private static final int TIME_ENABLED = 1;
    private static final int TIME_RUNNING = 2;
    private static final int COUNTS = 3;

    private final Kernel kernel;
    private final List<PerfEvent> members = new ArrayList<>();
    private final int[] positions = new int[Stamp.MOST_COUNTERS];
    private final MemorySegment buffer = Arena.ofAuto().allocate(JAVA_LONG, COUNTS + Stamp.MOST_COUNTERS);

    Group(Kernel kernel) {
        this.kernel = kernel;
    }

    void add(String name, EventAttr attr, int position) {
        PerfEvent leader = members.isEmpty() ? null : members.getFirst();
        attr.set(EventAttr.Field.READ_FORMAT, EventAttr.READ_GROUP_WITH_TIMES);
        try {
            positions[members.size()] = position;
            members.add(PerfEvent.onThisThread(kernel, attr.set(EventAttr.Flag.DISABLED, leader == null), leader));
        } catch (SystemCallException failure) {
            Refusal refusal = leader != null && opensAlone(attr)
                    ? Refusal.ofUnscheduled(kernel, members.size() + 1)
                    : Refusal.ofOpen(kernel, attr, failure);
            throw new RefusedException(name, refusal);
        }
    }

    private boolean opensAlone(EventAttr attr) {
        try {
            PerfEvent.onThisThread(kernel, attr, null).close();
            return true;
        } catch (SystemCallException _) {
            return false;
        }
    }

    int size() {
        return members.size();
    }

    int position(int member) {
        return positions[member];
    }

    /// Maps each member's page, and returns their addresses.
    long[] map() {
        return members.stream()
                .mapToLong(member -> member.map(Libc.pageBytes()))
                .toArray();
    }

    void unmap() {
        members.forEach(PerfEvent::unmap);
    }

    void enable() {
        if (!members.isEmpty()) {
            members.getFirst().enable();
        }
    }

    /// Reads the group with one system call, and adds its counts to those at their positions in `counts`.
    void readInto(long[] counts) {
        members.getFirst().read(buffer.address(), buffer.byteSize());
        for (int member = 0; member < members.size(); member++) {
            if (positions[member] != PLACEHOLDER) {
                counts[positions[member]] += word(COUNTS + member);
            }
        }
    }

    /// As of the last read.
    long enabledNanos() {
        return word(TIME_ENABLED);
    }

    long runningNanos() {
        return word(TIME_RUNNING);
    }

    private long word(int index) {
        return Memory.getLong(buffer.address() + (long) index * Long.BYTES);
    }

    @Override
    public void close() {
        members.reversed().forEach(PerfEvent::close);
        members.clear();
    }
}

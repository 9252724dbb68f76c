package dev.cyclescope.internal.stat;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/// A group of events of one PMU, open on one thread or one CPU.
public final class Counter implements AutoCloseable {
    static final int ALL_THREADS = -1;

    // Positions in a reading.
    static final int ENABLED = 1;
    static final int RUNNING = 2;
    static final int COUNTS = 3;

    /// The kernel will not read a group while a copy of it is half made or half gone, in a fork or an exit.
    private static final int READ_ATTEMPTS = 200;

    private static final long PAUSE_NANOS = 500_000;

    /// Where a counter counts.
    ///
    /// @param atExec whether the kernel is to start it, when a child of the calling thread runs a program
    public record Place(int thread, int cpu, boolean atExec) {}

    /// @param position that of the event among all that are counted
    public record Member(int position, Event event, Event.Encoding encoding) {}

    final Place place;
    final List<Member> members;
    private final List<PerfEvent> events = new ArrayList<>();

    /// @throws RefusedException if a member does not open
    Counter(Kernel kernel, List<Member> members, Place place, boolean kernelPermitted) {
        this.place = place;
        this.members = members;
        for (Member member : members) {
            PerfEvent leader = events.isEmpty() ? null : events.getFirst();
            EventAttr attr = attributes(member, leader == null, kernelPermitted);
            try {
                events.add(new PerfEvent(kernel, attr, place.thread, place.cpu, leader));
            } catch (SystemCallException failure) {
                int size = events.size() + 1;
                boolean crowded = leader != null && failure.errno() == Errno.EINVAL && opensAlone(kernel, attr);
                close();
                throw new RefusedException(
                        member.event.name(),
                        crowded
                                ? Refusal.ofUnscheduled(kernel, size)
                                : Refusal.ofOpen(kernel, attr, place.thread, failure));
            }
        }
    }

    private EventAttr attributes(Member member, boolean leads, boolean kernelPermitted) {
        EventAttr attr = Attributes.of(member.event, member.encoding, kernelPermitted);
        // Precision is for samples; x86 refuses it on an event that only counts.
        return attr.preciseIp(0)
                .set(EventAttr.Field.READ_FORMAT, EventAttr.READ_GROUP_WITH_TIMES)
                .set(EventAttr.Flag.PINNED, leads && attr.has(EventAttr.Flag.PINNED))
                .set(EventAttr.Flag.EXCLUSIVE, leads && attr.has(EventAttr.Flag.EXCLUSIVE))
                .set(EventAttr.Flag.INHERIT, place.thread != ALL_THREADS)
                .set(EventAttr.Flag.DISABLED, leads)
                .set(EventAttr.Flag.ENABLE_ON_EXEC, leads && place.atExec);
    }

    private boolean opensAlone(Kernel kernel, EventAttr attr) {
        try {
            new PerfEvent(kernel, attr, place.thread, place.cpu, null).close();
            return true;
        } catch (SystemCallException _) {
            return false;
        }
    }

    void enable() {
        if (!place.atExec) {
            events.getFirst().enable();
        }
    }

    void disable() {
        events.getFirst().disable();
    }

    /// The number of members, both times and each count; nothing if the kernel has given up on the group.
    long[] read() {
        try (var arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(JAVA_LONG, (long) COUNTS + members.size());
            for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
                try {
                    long bytes = events.getFirst().read(buffer.address(), buffer.byteSize());
                    return buffer.asSlice(0, bytes).toArray(JAVA_LONG);
                } catch (SystemCallException failure) {
                    if (failure.errno() != Errno.ECHILD) {
                        throw failure;
                    }
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
            }
            return new long[0];
        }
    }

    @Override
    public void close() {
        events.reversed().forEach(PerfEvent::close);
        events.clear();
    }
}

package dev.cyclescope.sampling;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleFormat;
import dev.cyclescope.perfdata.RecordedEvent;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;

/// The descriptors of a plan's events: one for each event, CPU and thread.
final class OpenEvents implements AutoCloseable {
    static final int ANY_THREAD = -1;

    private record Opened(Plan.Item item, PerfEvent event) {}

    private final Kernel kernel;
    private final Plan plan;
    private final Rings rings;
    private final List<Opened> opened = new ArrayList<>();

    OpenEvents(Kernel kernel, Plan plan, Rings rings) {
        this.kernel = kernel;
        this.plan = plan;
        this.rings = rings;
    }

    /// A thread that has ended meanwhile is passed over.
    void open(int tid) {
        for (int cpu : plan.cpus.stream().toArray()) {
            var leaders = new HashMap<Plan.Item, PerfEvent>();
            for (Plan.Item item : plan.items) {
                try {
                    if (item.cpus.get(cpu)) {
                        var event = new PerfEvent(kernel, item.attr, tid, cpu, leaders.get(item.leader));
                        opened.add(new Opened(item, event));
                        leaders.put(item, event);
                        event.writeTo(rings.owner(cpu));
                    }
                } catch (SystemCallException refusal) {
                    if (refusal.errno() == Errno.ESRCH) {
                        return;
                    }
                    // The trial on our own thread succeeded, so this is about whose thread it is.
                    throw refusal.errno() == Errno.EACCES && tid > 0
                            ? new CyclescopeException("may not sample thread " + tid
                                    + ", which is another user's or privileged; run as root")
                            : plan.refused(item, refusal);
                }
            }
        }
    }

    boolean isEmpty() {
        return opened.isEmpty();
    }

    List<RecordedEvent> describe() {
        var events = new ArrayList<RecordedEvent>();
        for (Plan.Item item : plan.items) {
            long[] ids = opened.stream()
                    .filter(one -> one.item == item)
                    .mapToLong(one -> one.event.id())
                    .toArray();
            events.add(new RecordedEvent(item.name, item.attr.toBytes(), ids));
        }
        return events;
    }

    void forEachLeader(Consumer<PerfEvent> action) {
        opened.stream().filter(one -> one.item.leader == null).forEach(one -> action.accept(one.event));
    }

    /// All that was lost, as kernels from 6.0 on tell. A `LOST` record comes only with the next
    /// record that fits, so the last losses have none.
    long lost() {
        long lost = 0;
        try (var arena = Arena.ofConfined()) {
            MemorySegment words = arena.allocate(JAVA_LONG, 1 + 3L * plan.items.size());
            for (Opened one : opened) {
                long format = one.item.attr.get(EventAttr.Field.READ_FORMAT);
                boolean group = (format & SampleFormat.READ_GROUP) != 0;
                if ((format & SampleFormat.READ_LOST) != 0
                        && (!group || one.item.leader == null)
                        && one.event.read(words.address(), words.byteSize()) > 0) {
                    lost += words.getAtIndex(JAVA_LONG, group ? 3 : 2);
                }
            }
        } catch (SystemCallException _) {
            // A group cannot be read while a child that shares it is ending. What was counted so far still holds.
        }
        return lost;
    }

    @Override
    public void close() {
        opened.reversed().forEach(one -> one.event.close());
        opened.clear();
    }
}

package dev.cyclescope.tracing;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.AuxArea;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.Ring;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.UserPage;
import dev.cyclescope.internal.tracing.TraceWriter;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.TimeConversion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The open events of a hardware trace, and the buffers that they fill.
final class Buffers implements AutoCloseable {
    private static final long USUAL_BYTES = 16 << 20;
    private static final long USUAL_SNAPSHOT_BYTES = 4 << 20;
    private static final long USUAL_BYTES_IN_ALL = 512 << 20;
    private static final long RING_BYTES = 512 << 10;
    private static final long LEAST_BYTES = 8 << 10;

    /// One CPU's or one thread's.
    static final class Buffer {
        final TraceWriter.Stream stream;
        final Ring ring;
        /// Null if the trace is in the ring.
        final @Nullable AuxArea area;

        final List<PerfEvent> tracers = new ArrayList<>();
        final List<PerfEvent> trackers = new ArrayList<>();
        long ringTail;
        long areaTail;

        Buffer(TraceWriter.Stream stream, Ring ring, @Nullable AuxArea area) {
            this.stream = stream;
            this.ring = ring;
            this.area = area;
        }
    }

    final List<Buffer> all = new ArrayList<>();

    private final TraceEvent event;
    private final List<PerfEvent> opened = new ArrayList<>();
    private long bytes;
    private EventAttr attr;

    /// Halves the buffers until all of them fit in the locked memory. Threads that have ended are passed over.
    Buffers(TraceEvent event, Collection<Integer> tids, Set<String> notes) {
        this.event = event;
        attr = event.attr;
        int[] cpus = event.perCpu ? CpuList.online(event.kernel).stream().toArray() : new int[] {Kernel.ANY_CPU};
        long usual = Math.min(
                event.options.snapshot ? USUAL_SNAPSHOT_BYTES : USUAL_BYTES,
                Long.highestOneBit(USUAL_BYTES_IN_ALL / Math.max(1, event.perCpu ? cpus.length : tids.size())));
        long wanted = Math.max(LEAST_BYTES, event.options.bufferBytes != 0 ? event.options.bufferBytes : usual);
        try {
            for (bytes = wanted; !openAll(tids, cpus); bytes /= 2) {
                close();
                if (bytes == LEAST_BYTES) {
                    throw refused(Refusal.ofMap());
                }
            }
            if (all.isEmpty()) {
                throw refused(Refusal.ofEnded());
            }
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
        if (bytes < wanted) {
            notes.add("each buffer has " + (bytes >> 10) + " KiB in place of " + (wanted >> 10) + ": "
                    + Refusal.ofMap().text());
        }
    }

    private CyclescopeException refused(Refusal refusal) {
        return new CyclescopeException("cannot trace with " + event.mechanism().title() + ": " + refusal.text());
    }

    private boolean openAll(Collection<Integer> tids, int[] cpus) {
        boolean wakesEarly = event.route == TraceEvent.Route.PT && !event.options.snapshot;
        attr = event.attr.copy().auxWatermark(wakesEarly ? (int) (bytes / 4) : 0);
        for (int cpu : cpus) {
            Buffer shared = null;
            for (int tid : tids) {
                try {
                    PerfEvent tracer = open(attr, tid, cpu);
                    if (shared == null || !event.perCpu) {
                        shared = map(tracer, tid, cpu);
                        if (shared == null) {
                            return false;
                        }
                    }
                    join(shared, tracer, open(event.tracking, tid, cpu));
                } catch (SystemCallException refusal) {
                    if (refusal.errno() != Errno.ESRCH) {
                        throw refused(Refusal.ofOpen(event.kernel, attr, tid, refusal));
                    }
                }
            }
        }
        return true;
    }

    private PerfEvent open(EventAttr which, int tid, int cpu) {
        opened.add(new PerfEvent(event.kernel, which, tid, cpu, null));
        return opened.getLast();
    }

    /// Null if there is not enough locked memory.
    private @Nullable Buffer map(PerfEvent owner, int tid, int cpu) {
        try {
            boolean inRing = event.route == TraceEvent.Route.SAMPLES;
            Ring ring = Ring.map(owner, inRing ? bytes : Math.min(bytes, RING_BYTES));
            if (inRing && ring.dataBytes() < bytes) {
                return null;
            }
            AuxArea area = inRing ? null : new AuxArea(event.kernel, owner, ring, bytes, event.options.snapshot);
            all.add(new Buffer(new TraceWriter.Stream(all.size(), tid, cpu), ring, area));
            all.getLast().tracers.add(owner);
            return all.getLast();
        } catch (SystemCallException refusal) {
            if (refusal.errno() == Errno.EPERM || refusal.errno() == Errno.ENOMEM) {
                return null;
            }
            throw refusal;
        }
    }

    private void join(Buffer buffer, PerfEvent tracer, PerfEvent tracker) {
        PerfEvent owner = buffer.tracers.getFirst();
        if (!tracer.equals(owner)) {
            tracer.writeTo(owner);
            buffer.tracers.add(tracer);
        }
        tracker.writeTo(owner);
        buffer.trackers.add(tracker);
        if (!event.filter.isEmpty()) {
            try {
                tracer.setFilter(event.filter);
            } catch (SystemCallException refusal) {
                throw new CyclescopeException(
                        "the kernel refuses the filter '" + event.filter + "' (" + refusal.getMessage() + ")", refusal);
            }
        }
    }

    long bytes() {
        return bytes;
    }

    List<PerfEvent> tracers() {
        return all.stream().flatMap(buffer -> buffer.tracers.stream()).toList();
    }

    List<RecordedEvent> describe() {
        return List.of(
                new RecordedEvent(event.name(), attr.toBytes(), ids(buffer -> buffer.tracers)),
                new RecordedEvent("dummy:u", event.tracking.toBytes(), ids(buffer -> buffer.trackers)));
    }

    private long[] ids(Function<Buffer, List<PerfEvent>> events) {
        return all.stream()
                .map(events)
                .flatMap(List::stream)
                .mapToLong(PerfEvent::id)
                .toArray();
    }

    /// Empty where the kernel's clock is not the TSC, as in many virtual machines.
    Optional<TimeConversion> clock() {
        long page = all.getFirst().ring.pageAddress();
        return (Memory.getLong(page + UserPage.CAPABILITIES) & UserPage.CAP_USER_TIME_ZERO) == 0
                ? Optional.empty()
                : Optional.of(new TimeConversion(
                        Memory.getShort(page + UserPage.TIME_SHIFT),
                        Integer.toUnsignedLong(Memory.getInt(page + UserPage.TIME_MULT)),
                        Memory.getLong(page + UserPage.TIME_ZERO)));
    }

    @Override
    public void close() {
        for (Buffer buffer : all) {
            if (buffer.area != null) {
                buffer.area.close();
            }
        }
        opened.reversed().forEach(PerfEvent::close);
        all.clear();
        opened.clear();
    }
}

package dev.cyclescope.tracing;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.perfdata.SideBandCodec;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.EventAttr.Flag;
import dev.cyclescope.internal.records.SampleLayout;
import dev.cyclescope.internal.records.UserPage;
import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Presented;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/// A kernel with Intel PT and BTS, whose processor is the test. It keeps the rules of rings and AUX areas.
///
/// ```java
/// var kernel = FakeAuxKernel.skylake();
/// try (Tracer tracer = kernel.trace(options, target, file)) {
///     kernel.buffer(0).writeWhenThereIsRoom(packets);
/// }
/// ```
/// Its descriptors are eventfds, so that the recorder's `poll` really waits. Two ticks of the TSC are a nanosecond.
public class FakeAuxKernel implements Kernel {
    public static final int PT_TYPE = 98;
    public static final int BTS_TYPE = 97;

    private static final int PAGE_BYTES = 4096;
    private static final int EFD_NONBLOCK_CLOEXEC = 0x80800;
    private static final long PTW = 1 << 12;
    private static final MethodHandle CALL =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG));

    /// An event that was opened.
    public static final class Event {
        public final EventAttr attr;
        public final int tid;
        public final int cpu;
        public volatile boolean enabled;
        public volatile String filter = "";

        final int fd = call("eventfd", 0, EFD_NONBLOCK_CLOEXEC);
        final long id;
        volatile Buffer output;

        Event(EventAttr attr, int tid, int cpu, long id) {
            this.attr = attr;
            this.tid = tid;
            this.cpu = cpu;
            this.id = id;
            // The exec that would enable it comes before any test feeds it.
            enabled = !attr.has(Flag.DISABLED) || attr.has(Flag.ENABLE_ON_EXEC);
        }
    }

    /// A mapped ring, and its AUX area. One thread at a time may feed it.
    public static final class Buffer {
        public final Event owner;
        /// The thread that its records name, and its process.
        public int tid;

        public int pid;

        private final MemorySegment pages;
        private MemorySegment area = MemorySegment.NULL;
        private boolean circular;
        private long written;

        Buffer(Event owner, long bytes) {
            this.owner = owner;
            tid = pid = owner.tid;
            pages = Arena.ofAuto().allocate(bytes, PAGE_BYTES);
            pages.set(JAVA_LONG, UserPage.CAPABILITIES, UserPage.CAP_USER_TIME_ZERO);
            pages.set(JAVA_SHORT, UserPage.TIME_SHIFT, (short) 1);
            pages.set(JAVA_INT, UserPage.TIME_MULT, 1);
        }

        /// The bytes that the recorder has yet to take.
        public long backlog() {
            VarHandle.fullFence();
            return circular ? 0 : written - pages.get(JAVA_LONG, UserPage.AUX_TAIL);
        }

        /// Returns false if the bytes are lost: the event is disabled, or is now, since they did not fit.
        public boolean write(MemorySegment trace) {
            if (!owner.enabled) {
                return false;
            }
            boolean fits = circular || backlog() + trace.byteSize() < area.byteSize();
            long offset = written;
            if (fits) {
                copy(trace, area, written);
                written += trace.byteSize();
                VarHandle.releaseFence();
                pages.set(JAVA_LONG, UserPage.AUX_HEAD, circular ? written % area.byteSize() : written);
            }
            if (!circular) {
                owner.enabled = fits;
                record(new Packer().i64(offset, written - offset, fits ? 0 : 1), RecordType.AUX, 0, now());
            }
            if (!fits || backlog() >= area.byteSize() / 4) {
                wake();
            }
            return fits;
        }

        /// As a program would that is slow enough for the recorder.
        public void writeWhenThereIsRoom(MemorySegment trace) {
            for (long began = System.nanoTime(); !owner.enabled || backlog() + trace.byteSize() >= area.byteSize(); ) {
                if (circular && owner.enabled) {
                    break;
                }
                if (System.nanoTime() - began > 60_000_000_000L) {
                    throw new AssertionError(
                            owner.enabled ? "the area was never emptied" : "the event stayed disabled");
                }
                wake();
                LockSupport.parkNanos(20_000);
            }
            write(trace);
        }

        private void wake() {
            call("eventfd_write", owner.fd, 1);
        }

        public void record(SideBand content, long time) {
            publish(SideBandCodec.encode(content, trailer(time)));
        }

        public void record(Packer body, int type, int misc, long time) {
            publish(body.bytes(trailer(time)).toRecord(type, misc));
        }

        /// The thread gets the CPU, and tracing starts.
        public void enter(long time) {
            if (owner.cpu >= 0) {
                record(new Packer(), RecordType.SWITCH, 0, time);
            }
            record(new Packer().i32(pid, tid), RecordType.ITRACE_START, 0, time);
        }

        public void sampleBranch(long from, long to) {
            var sample = new Packer().i64(owner.id, from).i32(pid, tid).i64(now(), to);
            publish((owner.cpu >= 0 ? sample.i64(owner.cpu) : sample).toRecord(RecordType.SAMPLE, 2));
        }

        private byte[] trailer(long time) {
            var trailer = new Packer().i32(pid, tid).i64(time);
            boolean hasCpu = (owner.attr.get(EventAttr.Field.SAMPLE_TYPE) & SampleLayout.CPU) != 0;
            return (hasCpu ? trailer.i64(owner.cpu) : trailer).i64(owner.id).toBytes();
        }

        private void publish(byte[] record) {
            MemorySegment ring = pages.asSlice(PAGE_BYTES);
            long head = pages.get(JAVA_LONG, UserPage.DATA_HEAD);
            for (VarHandle.fullFence();
                    head + record.length - pages.get(JAVA_LONG, UserPage.DATA_TAIL) > ring.byteSize();
                    VarHandle.fullFence()) {
                wake();
                LockSupport.parkNanos(20_000);
            }
            copy(MemorySegment.ofArray(record), ring, head);
            VarHandle.releaseFence();
            pages.set(JAVA_LONG, UserPage.DATA_HEAD, head + record.length);
        }

        private static void copy(MemorySegment bytes, MemorySegment ring, long position) {
            for (long done = 0; done < bytes.byteSize(); ) {
                long at = (position + done) % ring.byteSize();
                long count = Math.min(bytes.byteSize() - done, ring.byteSize() - at);
                MemorySegment.copy(bytes, done, ring, at, count);
                done += count;
            }
        }
    }

    /// Its `/sys` and `/proc`.
    public final FakeKernel machine;
    /// More than this many bytes of rings and areas are refused.
    public long lockedBytesLimit = Long.MAX_VALUE;

    private final List<Event> events = new CopyOnWriteArrayList<>();
    private final List<Buffer> buffers = new CopyOnWriteArrayList<>();
    private long lockedBytes;
    private long ids;

    public FakeAuxKernel(FakeKernel machine) {
        this.machine = machine;
    }

    /// PT without PTWRITE, and BTS.
    public static FakeAuxKernel skylake() {
        return new FakeAuxKernel(withPt(Presented.intel(new FakeKernel(), "GenuineIntel-6-9E-A"), false));
    }

    /// A hybrid processor with PTWRITE.
    public static FakeAuxKernel alderLake() {
        return new FakeAuxKernel(withPt(Presented.alderLake(), true));
    }

    public static FakeKernel withPt(FakeKernel machine, boolean ptwrite) {
        for (String term :
                "pt:0 cyc:1 fup_on_ptw:5 mtc:9 tsc:10 noretcomp:11 ptw:12 branch:13 mtc_period:14-17 cyc_thresh:19-22 psb_period:24-27"
                        .split(" ", -1)) {
            machine.pmu(
                    "intel_pt", PT_TYPE, "format/" + term.replaceFirst(":.*", ""), term.replaceFirst(".*:", "config:"));
        }
        for (String capability :
                "mtc:1 mtc_periods:249 psb_cyc:1 psb_periods:3f cycle_thresholds:3fff ip_filtering:1 num_address_ranges:2 topa_multiple_entries:1"
                        .split(" ", -1)) {
            machine.pmu(
                    "intel_pt",
                    PT_TYPE,
                    "caps/" + capability.replaceFirst(":.*", ""),
                    capability.replaceFirst(".*:", ""));
        }
        return machine.pmu("intel_pt", PT_TYPE, "caps/ptwrite", ptwrite ? "1" : "0", "max_nonturbo_ratio", "20")
                .pmu("intel_bts", BTS_TYPE);
    }

    public Tracer trace(TraceOptions options, Target target, Path file) {
        return new Tracer(this, options, target, file);
    }

    public Optional<String> obstacle(TraceOptions options) {
        return Tracer.obstacle(this, options);
    }

    /// The time of records.
    public static long now() {
        return Clock.ticks() / 2;
    }

    /// Those that are open, in the order that they were opened.
    public List<Event> events() {
        return List.copyOf(events);
    }

    public List<Buffer> buffers() {
        return List.copyOf(buffers);
    }

    public Buffer buffer(int index) {
        return buffers.get(index);
    }

    private Event event(long fd) {
        return events.stream().filter(event -> event.fd == fd).findFirst().orElseThrow();
    }

    private static int call(String function, long first, long second) {
        try {
            return (int) CALL.invokeExact(Linker.nativeLinker().defaultLookup().findOrThrow(function), first, second);
        } catch (Throwable failure) {
            throw new AssertionError(failure);
        }
    }

    private static void require(boolean rule, String call, int errno) {
        if (!rule) {
            throw new SystemCallException(call, errno);
        }
    }

    @Override
    public Arch arch() {
        return machine.arch();
    }

    @Override
    public Path path(String absolute) {
        return machine.path(absolute);
    }

    @Override
    public synchronized int perfEventOpen(EventAttr attr, int pid, int cpu, int groupFd) {
        boolean hasPtwrite =
                text("/sys/bus/event_source/devices/intel_pt/caps/ptwrite").equals(Optional.of("1"));
        require(
                attr.type() != PT_TYPE || hasPtwrite || (attr.get(EventAttr.Field.CONFIG) & PTW) == 0,
                "perf_event_open",
                Errno.EINVAL);
        machine.close(machine.perfEventOpen(attr, pid, cpu, NO_GROUP));
        events.add(new Event(attr, pid, cpu, ++ids));
        return events.getLast().fd;
    }

    private void lock(long bytes) {
        require(lockedBytes + bytes <= lockedBytesLimit, "mmap", Errno.EPERM);
        lockedBytes += bytes;
    }

    @Override
    public synchronized long map(int fd, long bytes) {
        Event event = event(fd);
        require(
                Long.bitCount(bytes - PAGE_BYTES) == 1 && (event.cpu >= 0 || !event.attr.has(Flag.INHERIT)),
                "mmap",
                Errno.EINVAL);
        lock(bytes);
        event.output = new Buffer(event, bytes);
        buffers.add(event.output);
        return event.output.pages.address();
    }

    @Override
    public synchronized long mapAux(int fd, long offset, long bytes, boolean writable) {
        Buffer buffer = event(fd).output;
        require(
                buffer != null
                        && offset >= buffer.pages.byteSize()
                        && offset == buffer.pages.get(JAVA_LONG, UserPage.AUX_OFFSET)
                        && bytes == buffer.pages.get(JAVA_LONG, UserPage.AUX_SIZE)
                        && Long.bitCount(bytes) == 1,
                "mmap",
                Errno.EINVAL);
        lock(bytes);
        buffer.circular = !writable;
        buffer.area = Arena.ofAuto().allocate(bytes, PAGE_BYTES);
        return buffer.area.address();
    }

    @Override
    public synchronized void unmap(long address, long bytes) {
        lockedBytes -= bytes;
        buffers.removeIf(buffer -> buffer.pages.address() == address);
    }

    @Override
    public long read(int fd, long address, long bytes) {
        throw new SystemCallException("read", Errno.EINVAL);
    }

    @Override
    public void ioctl(int fd, long request, long argument) {
        Event event = event(fd);
        if (request == IOC_ENABLE || request == IOC_DISABLE) {
            try (var arena = Arena.ofConfined()) {
                // The recorder enables an event after each read, which is as good a time as any to end the wake-up.
                call("eventfd_read", fd, arena.allocate(JAVA_LONG).address());
            }
            event.enabled = request == IOC_ENABLE;
        } else if (request == IOC_SET_OUTPUT) {
            Event owner = event(argument);
            require(
                    owner.output != null && owner.cpu == event.cpu && (owner.cpu >= 0 || owner.tid == event.tid),
                    "ioctl",
                    Errno.EINVAL);
            event.output = owner.output;
        } else if (request == IOC_SET_FILTER) {
            event.filter = Memory.getString(argument);
            require(
                    event.filter.matches("((filter|stop) 0x\\p{XDigit}+/0x\\p{XDigit}+(@/[^ ,]+)?(,|$)){1,2}"),
                    "ioctl",
                    Errno.EINVAL);
        } else {
            require(request == IOC_ID, "ioctl", Errno.EINVAL);
            Memory.putLong(argument, event.id);
        }
    }

    @Override
    public void close(int fd) {
        events.remove(event(fd));
        call("close", fd, 0);
    }

    @Override
    public long loadCode(byte[] code) {
        return machine.loadCode(code);
    }
}

package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.records.EventAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/// An open perf_event descriptor, with its mapping if it has one.
public final class PerfEvent implements AutoCloseable {
    private final Kernel kernel;
    private final int fd;
    private long address;
    private long mappedBytes;

    public PerfEvent(Kernel kernel, EventAttr attr, int pid, int cpu, @Nullable PerfEvent leader) {
        this.kernel = kernel;
        this.fd = kernel.perfEventOpen(attr, pid, cpu, leader == null ? Kernel.NO_GROUP : leader.fd);
    }

    public static PerfEvent onThisThread(Kernel kernel, EventAttr attr, @Nullable PerfEvent leader) {
        return new PerfEvent(kernel, attr, Kernel.THIS_THREAD, Kernel.ANY_CPU, leader);
    }

    /// Maps the user page and what follows it, and returns the address.
    public long map(long bytes) {
        address = kernel.map(fd, bytes);
        mappedBytes = bytes;
        return address;
    }

    public void unmap() {
        if (mappedBytes != 0) {
            kernel.unmap(address, mappedBytes);
            mappedBytes = 0;
        }
    }

    public void enable() {
        kernel.ioctl(fd, Kernel.IOC_ENABLE, 0);
    }

    public void disable() {
        kernel.ioctl(fd, Kernel.IOC_DISABLE, 0);
    }

    public int fd() {
        return fd;
    }

    /// Sends this event's records to the ring of another.
    public void writeTo(PerfEvent ringOwner) {
        kernel.ioctl(fd, Kernel.IOC_SET_OUTPUT, ringOwner.fd);
    }

    public void setFilter(String filter) {
        try (var arena = Arena.ofConfined()) {
            kernel.ioctl(fd, Kernel.IOC_SET_FILTER, arena.allocateFrom(filter).address());
        }
    }

    /// The identifier that this event's records carry.
    public long id() {
        try (var arena = Arena.ofConfined()) {
            MemorySegment id = arena.allocate(JAVA_LONG);
            kernel.ioctl(fd, Kernel.IOC_ID, id.address());
            return id.get(JAVA_LONG, 0);
        }
    }

    public long read(long into, long bytes) {
        return kernel.read(fd, into, bytes);
    }

    @Override
    public void close() {
        unmap();
        kernel.close(fd);
    }
}

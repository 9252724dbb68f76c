package dev.cyclescope.internal.linux;

import dev.cyclescope.internal.records.UserPage;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;

/// The buffer beside a [Ring] into which the processor writes a trace. Close it before its event.
public final class AuxArea implements AutoCloseable {
    private static final MemorySegment ZEROS = MemorySegment.ofArray(new byte[4096]);

    private final Kernel kernel;
    private final long page;
    private final MemorySegment data;

    /// @param bytes a power of two
    /// @param circular whether new trace overwrites old; if not, tracing stops while the area is full
    public AuxArea(Kernel kernel, PerfEvent event, Ring ring, long bytes, boolean circular) {
        this.kernel = kernel;
        page = ring.pageAddress();
        long offset = Libc.pageBytes() + ring.dataBytes();
        Memory.putLong(page + UserPage.AUX_OFFSET, offset);
        Memory.putLong(page + UserPage.AUX_SIZE, bytes);
        data = Memory.slice(kernel.mapAux(event.fd(), offset, bytes, !circular), bytes);
    }

    public long head() {
        long head = Memory.getLong(page + UserPage.AUX_HEAD);
        // The trace is there before aux_head moves.
        VarHandle.acquireFence();
        return head;
    }

    public void release(long position) {
        // Our reads must come before the processor may reuse the space.
        VarHandle.releaseFence();
        Memory.putLong(page + UserPage.AUX_TAIL, position);
    }

    /// The bytes between two values of the head, in two pieces if they wrap.
    public List<MemorySegment> between(long from, long to) {
        return Ring.between(data, from, to);
    }

    /// What a circular area holds, oldest first, while its events are disabled. The head is then only a position, so
    /// it takes a look at what lies beyond to tell whether the area has wrapped.
    public List<MemorySegment> content() {
        long head = head() & (data.byteSize() - 1);
        for (long at = head; at < data.byteSize(); at += ZEROS.byteSize()) {
            long bytes = Math.min(ZEROS.byteSize(), data.byteSize() - at);
            if (MemorySegment.mismatch(data, at, at + bytes, ZEROS, 0, bytes) >= 0) {
                return between(head, head + data.byteSize());
            }
        }
        return between(0, head);
    }

    @Override
    public void close() {
        kernel.unmap(data.address(), data.byteSize());
    }
}

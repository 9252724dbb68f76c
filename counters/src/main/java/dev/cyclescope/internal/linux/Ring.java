package dev.cyclescope.internal.linux;

import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.records.UserPage;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;

/// The data ring of a perf event. It lives until that event is unmapped.
public final class Ring {
    private final long page;
    private final MemorySegment data;

    private Ring(long page, long dataBytes) {
        this.page = page;
        this.data = Memory.slice(page + Libc.pageBytes(), dataBytes);
    }

    /// Maps the largest ring up to `wantedBytes`, a power of two, that the locked-memory limits allow.
    public static Ring map(PerfEvent event, long wantedBytes) {
        int pageBytes = Libc.pageBytes();
        for (long bytes = Math.max(wantedBytes, pageBytes); ; bytes /= 2) {
            try {
                return new Ring(event.map(pageBytes + bytes), bytes);
            } catch (SystemCallException refused) {
                if (bytes == pageBytes || (refused.errno() != Errno.EPERM && refused.errno() != Errno.ENOMEM)) {
                    throw refused;
                }
            }
        }
    }

    public long dataBytes() {
        return data.byteSize();
    }

    public long pageAddress() {
        return page;
    }

    public long headAddress() {
        return page + UserPage.DATA_HEAD;
    }

    public long head() {
        long head = Memory.getLong(headAddress());
        // The kernel fills in records first and moves data_head afterwards.
        VarHandle.acquireFence();
        return head;
    }

    /// Lets the kernel overwrite everything before `position`.
    public void release(long position) {
        // Our reads of the records must come before the kernel may reuse their space.
        VarHandle.releaseFence();
        Memory.putLong(page + UserPage.DATA_TAIL, position);
    }

    /// The bytes between two values of the head, in two pieces if they wrap.
    public List<MemorySegment> between(long from, long to) {
        return between(data, from, to);
    }

    static List<MemorySegment> between(MemorySegment data, long from, long to) {
        long start = from & (data.byteSize() - 1);
        long first = Math.min(to - from, data.byteSize() - start);
        return first == to - from
                ? List.of(data.asSlice(start, first))
                : List.of(data.asSlice(start, first), data.asSlice(0, to - from - first));
    }

    public RecordCursor cursor() {
        return new RecordCursor(data);
    }
}

package dev.cyclescope.internal.records;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/// Walks perf records in place, without allocating. Fields are aligned, so none straddles the end of a ring.
public final class RecordCursor {
    public static final int LOST = 2;
    public static final int SAMPLE = 9;
    public static final int SWITCH = 14;

    public static final int MISC_SWITCH_OUT = 1 << 13;
    public static final int MISC_SWITCH_OUT_PREEMPT = 1 << 14;

    private static final int HEADER_BYTES = 8;

    private final MemorySegment data;
    private final long wrapMask;
    private long position;
    private long next;
    private long end;

    /// A cursor over a ring, whose size is a power of two.
    public RecordCursor(MemorySegment ring) {
        this.data = ring;
        this.wrapMask = ring.byteSize() - 1;
    }

    /// Places the cursor before the records that lie between two values of the ring's head.
    public void span(long from, long to) {
        next = from;
        end = to;
    }

    public boolean advance() {
        if (next >= end) {
            return false;
        }
        position = next;
        next += Math.max(size(), HEADER_BYTES);
        return true;
    }

    public int type() {
        return i32(0);
    }

    public int misc() {
        return i32(4) & 0xFFFF;
    }

    public int size() {
        return i32(4) >>> 16;
    }

    /// The field at `offset` bytes from the start of the record's header.
    public long i64(int offset) {
        return data.get(JAVA_LONG, (position + offset) & wrapMask);
    }

    public int i32(int offset) {
        return data.get(JAVA_INT, (position + offset) & wrapMask);
    }

    public byte i8(int offset) {
        return data.get(JAVA_BYTE, (position + offset) & wrapMask);
    }
}

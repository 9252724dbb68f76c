package dev.cyclescope.internal.records;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/// Walks perf records in place, without allocating. In a ring, fields are aligned, so none straddles its end.
public final class RecordCursor {
    public static final int LOST = 2;
    public static final int SAMPLE = 9;
    public static final int SWITCH = 14;

    public static final int MISC_SWITCH_OUT = 1 << 13;
    public static final int MISC_SWITCH_OUT_PREEMPT = 1 << 14;

    public static final int HEADER_BYTES = 8;

    private final MemorySegment data;
    private final long wrapMask;
    private long position;
    private long next;
    private long end;

    /// A cursor over a ring, whose size is a power of two.
    public RecordCursor(MemorySegment ring) {
        this(ring, ring.byteSize() - 1);
    }

    private RecordCursor(MemorySegment data, long wrapMask) {
        this.data = data;
        this.wrapMask = wrapMask;
    }

    /// A cursor over records that lie end to end, as in a file. They need not be aligned.
    public static RecordCursor flat(MemorySegment records) {
        return new RecordCursor(records, -1);
    }

    /// Places the cursor on the record that begins at `position`.
    public void moveTo(long position) {
        this.position = position;
    }

    public long position() {
        return position;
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

    /// Advances for as long as the next record is a sample, and returns how many those were. It calls no method of
    /// its own, so that calls on an empty span get all of it compiled.
    public int advanceOverSamples() {
        int samples = 0;
        while (next < end) {
            long header = data.get(JAVA_LONG_UNALIGNED, next & wrapMask);
            if ((int) header != SAMPLE) {
                break;
            }
            position = next;
            next += Math.max(header >>> 48, HEADER_BYTES);
            samples++;
        }
        return samples;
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
        return data.get(JAVA_LONG_UNALIGNED, (position + offset) & wrapMask);
    }

    public int i32(int offset) {
        return data.get(JAVA_INT_UNALIGNED, (position + offset) & wrapMask);
    }

    /// A view of part of the record, or of what follows it. Not for rings.
    public MemorySegment slice(int offset, long bytes) {
        return data.asSlice(position + offset, bytes);
    }

    /// Not for rings.
    public void copyWords(int offset, long[] into, int count) {
        MemorySegment.copy(data, JAVA_LONG_UNALIGNED, position + offset, into, 0, count);
    }

    /// A copy of the record from `offset` up to `end`.
    public byte[] bytes(int offset, int end) {
        byte[] copy = new byte[Math.max(0, end - offset)];
        long start = (position + offset) & wrapMask;
        int beforeWrap = (int) Math.min(copy.length, data.byteSize() - start);
        MemorySegment.copy(data, JAVA_BYTE, start, copy, 0, beforeWrap);
        MemorySegment.copy(data, JAVA_BYTE, 0, copy, beforeWrap, copy.length - beforeWrap);
        return copy;
    }
}

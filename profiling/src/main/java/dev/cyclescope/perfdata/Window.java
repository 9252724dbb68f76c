package dev.cyclescope.perfdata;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/// A copy of a record and of those after it, as words.
///
/// Each record tells where the next begins, so a walk over the mapping would wait for memory at every step, while a
/// copy runs at full bandwidth. An array is also quick to read long before the JIT has got to a segment's accessors.
/// Of a long record, which mostly holds a copy of a stack, it takes only the head.
final class Window {
    static final int WALKING_BYTES = 1 << 15;
    /// More than the fields at fixed offsets take.
    private static final int HEAD_BYTES = 1 << 9;

    private static final int LONG_RECORD_BYTES = 1 << 12;

    private final MemorySegment data;
    private long limit;
    long[] words = new long[0];
    private long start;
    private int bytes;

    /// @param limit how far it is worth copying ahead
    Window(MemorySegment data, long limit) {
        this.data = data;
        this.limit = limit;
    }

    void limitTo(long position) {
        limit = position;
    }

    /// How much of a record of this size a window is sure to hold, as far as the data does.
    static int heldBytes(int recordBytes) {
        return recordBytes < LONG_RECORD_BYTES ? recordBytes : HEAD_BYTES;
    }

    /// Makes [#words] hold the record at `position`, and returns the index of its header.
    int find(long position) {
        long offset = position - start;
        if (offset >= 0 && offset < bytes && (offset & 7) == 0) {
            int index = (int) offset >> 3;
            if (offset + heldBytes((int) (words[index] >>> 48)) <= bytes) {
                return index;
            }
        }
        load(position);
        return 0;
    }

    private void load(long position) {
        int size = (int) (data.get(JAVA_LONG_UNALIGNED, position) >>> 48);
        long wanted = size >= LONG_RECORD_BYTES
                ? HEAD_BYTES
                : Math.max(Math.min(limit - position, WALKING_BYTES), Long.BYTES + size);
        int count = (int) (Math.min(wanted, data.byteSize() - position) >> 3);
        words = count > words.length ? new long[count] : words;
        MemorySegment.copy(data, JAVA_LONG_UNALIGNED, position, words, 0, count);
        start = position;
        bytes = count << 3;
    }
}

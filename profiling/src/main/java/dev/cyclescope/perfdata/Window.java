package dev.cyclescope.perfdata;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/// A copy of a record and of those after it, as words.
///
/// Each record tells where the next begins, so a walk over the mapping would wait for memory at every step, while a
/// copy runs at full bandwidth. An array is also quick to read long before the JIT has got to a segment's accessors.
final class Window {
    static final int WALKING_BYTES = 1 << 15;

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

    /// Makes [#words] hold as much of the record at `position` as the data does, and returns the index of its header.
    int find(long position) {
        long offset = position - start;
        if (offset >= 0 && offset < bytes && (offset & 7) == 0) {
            int index = (int) offset >> 3;
            if (offset + (words[index] >>> 48) <= bytes) {
                return index;
            }
        }
        load(position);
        return 0;
    }

    private void load(long position) {
        long wanted = Math.max(
                Math.min(limit - position, WALKING_BYTES),
                Long.BYTES + (data.get(JAVA_LONG_UNALIGNED, position) >>> 48));
        int count = (int) (Math.min(wanted, data.byteSize() - position) >> 3);
        words = count > words.length ? new long[count] : words;
        MemorySegment.copy(data, JAVA_LONG_UNALIGNED, position, words, 0, count);
        start = position;
        bytes = count << 3;
    }
}

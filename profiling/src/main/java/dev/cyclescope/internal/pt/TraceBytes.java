package dev.cyclescope.internal.pt;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// Trace that was written without a break, though it may be stored in several pieces.
public final class TraceBytes {
    static final int PSB_BYTES = 16;
    private static final byte PSB_EVEN = 0x02;
    private static final byte PSB_ODD = (byte) 0x82;
    private static final int SEARCH_BYTES = 2048;

    private final MemorySegment[] pieces;
    private final long[] starts;

    public TraceBytes(List<MemorySegment> pieces) {
        this.pieces = pieces.stream().filter(piece -> piece.byteSize() > 0).toArray(MemorySegment[]::new);
        starts = new long[this.pieces.length + 1];
        for (int i = 0; i < this.pieces.length; i++) {
            starts[i + 1] = starts[i] + this.pieces[i].byteSize();
        }
    }

    public long size() {
        return starts[pieces.length];
    }

    /// Copies up to `length` bytes, and returns how many there were.
    int read(long offset, byte[] destination, int length) {
        int found = Arrays.binarySearch(starts, offset);
        int copied = 0;
        for (int i = found >= 0 ? found : -found - 2; i < pieces.length && copied < length; i++) {
            long inside = offset + copied - starts[i];
            int count = (int) Math.min(length - copied, pieces[i].byteSize() - inside);
            MemorySegment.copy(pieces[i], JAVA_BYTE, inside, destination, copied, count);
            copied += count;
        }
        return copied;
    }

    List<MemorySegment> pieces(long from, long to) {
        var slices = new ArrayList<MemorySegment>();
        for (int i = 0; i < pieces.length; i++) {
            long start = Math.max(from, starts[i]);
            long end = Math.min(to, starts[i + 1]);
            if (start < end) {
                slices.add(pieces[i].asSlice(start - starts[i], end - start));
            }
        }
        return slices;
    }

    TraceBytes from(long offset) {
        return new TraceBytes(pieces(offset, size()));
    }

    /// The offset of the first PSB at or after `from`, or the size if there is none.
    ///
    /// The packet before a PSB can end in a PSB's bytes, so the PSB is the last 16 bytes of such a run.
    public long nextPsb(long from) {
        var bytes = new byte[SEARCH_BYTES];
        long matched = 0;
        for (long offset = from; offset < size(); offset += bytes.length) {
            int count = read(offset, bytes, bytes.length);
            for (int i = 0; i < count; i++) {
                if (bytes[i] == ((matched & 1) == 0 ? PSB_EVEN : PSB_ODD)) {
                    matched++;
                } else if (matched >= PSB_BYTES) {
                    return offset + i - (matched & 1) - PSB_BYTES;
                } else {
                    matched = bytes[i] == PSB_EVEN ? 1 : 0;
                }
            }
        }
        return matched >= PSB_BYTES ? size() - (matched & 1) - PSB_BYTES : size();
    }
}

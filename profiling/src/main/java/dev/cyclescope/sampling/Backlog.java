package dev.cyclescope.sampling;

import dev.cyclescope.internal.linux.Ring;
import dev.cyclescope.perfdata.PerfDataWriter;
import java.lang.foreign.MemorySegment;

/// Records that have left their rings, on their way to the file and the observer.
///
/// Whatever runs at each wake-up is soon compiled, on a CPU that the sampled program wants. So a wake-up only copies
/// into this array, and the rest is done for many at once.
final class Backlog {
    /// Twice the longest record.
    private static final int LEAST_BYTES = 128 << 10;

    private static final int MOST_BYTES = 512 << 10;

    private final byte[] records;
    private final PerfDataWriter writer;
    private final Observer observer;
    private int size;
    private boolean roundIsOpen;

    /// A ring must not fill while the backlog is being written, so small rings get a small one.
    Backlog(long ringBytes, PerfDataWriter writer, Observer observer) {
        this.records = new byte[Math.clamp(ringBytes, LEAST_BYTES, MOST_BYTES)];
        this.writer = writer;
        this.observer = observer;
    }

    /// Takes all that the ring holds after `tail`, and returns its new tail.
    long take(Ring ring, long tail) {
        long head = ring.head();
        // An empty ring takes the same path, so that a rehearsal compiles it.
        do {
            int bytes = (int) Math.min(head - tail, records.length - size);
            ring.copy(tail, records, size, bytes);
            size += bytes;
            tail += bytes;
            ring.release(tail);
            if (size == records.length) {
                passOn();
            }
        } while (tail < head);
        return tail;
    }

    private void passOn() {
        int whole = observer.look(records, size);
        writer.write(MemorySegment.ofArray(records).asSlice(0, whole));
        size -= whole;
        System.arraycopy(records, whole, records, 0, size);
        roundIsOpen = true;
    }

    /// Whether records have been written since the last [#save].
    boolean hasOverflowed() {
        return roundIsOpen;
    }

    /// Call it only after a pass over all rings.
    void save() {
        if (size > 0 || roundIsOpen) {
            passOn();
            writer.endRound();
            roundIsOpen = false;
        }
    }
}

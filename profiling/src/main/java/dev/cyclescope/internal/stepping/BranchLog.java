package dev.cyclescope.internal.stepping;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.pt.BlockEnd;
import dev.cyclescope.internal.tracing.TraceWriter;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/// One thread's branches on their way to the file, as [BtsRecords].
final class BranchLog {
    private static final int WORDS = BtsRecords.BYTES / Long.BYTES;

    private final Journal journal;
    private final TraceWriter.Stream stream;
    private long[] words = new long[16 * WORDS];
    private int size;
    private long offset;
    private boolean begun;

    BranchLog(Journal journal, TraceWriter.Stream stream) {
        this.journal = journal;
        this.stream = stream;
    }

    /// Does nothing while the trace is running.
    void begin(long ip) {
        if (!begun && !journal.isFull()) {
            add(0, ip, 0);
            begun = true;
        }
    }

    void branch(Stretch from, long to) {
        if (journal.isFull()) {
            end(from.last);
        } else if (begun) {
            add(from.last, to, 0);
            journal.branches += from.end != BlockEnd.BIT && from.end != BlockEnd.PLAIN && !from.end.isFar() ? 1 : 0;
            if (journal.isFull()) {
                end(to);
            }
        }
    }

    void entersKernel(long ip) {
        finish(ip, 0);
    }

    /// @param ip the instruction that has yet to run
    void end(long ip) {
        finish(ip, BtsRecords.NOT_RUN);
    }

    void lost() {
        journal.gaps += begun ? 1 : 0;
        finish(0, BtsRecords.LOST);
    }

    private void finish(long ip, long flags) {
        if (begun) {
            add(ip, 0, flags);
            begun = false;
        }
    }

    private void add(long from, long to, long flags) {
        if (size == 0) {
            journal.hasPending(this);
        } else if (size == words.length) {
            words = Arrays.copyOf(words, 2 * size);
        }
        words[size++] = from;
        words[size++] = to;
        words[size++] = flags;
    }

    void writeTo(TraceWriter file, long time) {
        long bytes = (long) size * Long.BYTES;
        size = 0;
        byte[] records = MemorySegment.ofArray(words).asSlice(0, bytes).toArray(JAVA_BYTE);
        file.piece(stream, offset, time, List.of(MemorySegment.ofArray(records)));
        offset += bytes;
    }
}

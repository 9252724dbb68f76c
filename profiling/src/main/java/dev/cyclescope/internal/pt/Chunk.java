package dev.cyclescope.internal.pt;

import dev.cyclescope.pt.PtConfig;
import java.util.ArrayList;
import java.util.List;

/// The part of a buffer from one PSB to another, or to its end. It can be decoded alone.
///
/// Where the cuts fall depends on the trace and not on the number of threads, so neither do the results.
record Chunk(TraceBuffer buffer, long start, long end, boolean first, boolean timed) {
    private static final int USUAL_BYTES = 128 << 10;

    static List<Chunk> split(TraceBuffer buffer, PtConfig config) {
        boolean timed = buffer.hasTime(config);
        var chunks = new ArrayList<Chunk>();
        long start = buffer.bytes().nextPsb(0);
        do {
            long end = buffer.bytes().nextPsb(start + USUAL_BYTES);
            chunks.add(new Chunk(buffer, start, end, chunks.isEmpty(), timed));
            start = end;
        } while (start < buffer.bytes().size());
        return chunks;
    }

    long firstTsc(PtConfig config) {
        return buffer.tscOfPsb(start, config);
    }
}

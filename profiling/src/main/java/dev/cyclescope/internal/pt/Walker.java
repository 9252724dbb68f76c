package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.pt.PtConfig;
import org.jspecify.annotations.Nullable;

/// Turns one chunk into log entries.
///
/// A PSB+ between two chunks is read by both. The first logs what it leads to; the second only takes its state.
final class Walker {
    private static final int BYTES_PER_ADVANCE = 16 << 10;
    private static final int ENTRIES_PER_ADVANCE = 64 << 10;

    private final Chunk chunk;
    private final PtConfig config;
    private final Graphs graphs;
    private final Log log;
    private final PacketReader packets;
    private final @Nullable TraceClock clock;
    private final Interpreter interpreter;
    private boolean started;

    /// @param needsTime whether the reader of the log does
    Walker(Chunk chunk, PtConfig config, boolean needsTime, Graphs graphs, Log log) {
        this.chunk = chunk;
        this.config = config;
        this.graphs = graphs;
        this.log = log;
        packets = new PacketReader(chunk.buffer().bytes(), config, chunk.start());
        log.timed = chunk.timed() && (needsTime || chunk.buffer().threads().dependOnTime());
        log.now = FlowSink.NO_TIME;
        clock = log.timed ? new TraceClock(config) : null;
        interpreter = new Interpreter(packets, clock, chunk.buffer(), config, graphs, log);
    }

    /// Logs some more, with the context before any run. Returns false once the chunk is done.
    boolean advance() {
        graphs.retireIfFull();
        if (!started) {
            start();
        }
        interpreter.logContext();
        long pause = Math.min(chunk.end(), packets.nextOffset() + BYTES_PER_ADVANCE);
        int full = log.size + ENTRIES_PER_ADVANCE;
        while (packets.nextOffset() < pause && log.size < full) {
            if (interpreter.isPlain()) {
                sprint();
            }
            if (packets.nextOffset() < chunk.end() && !step()) {
                break;
            }
        }
        if (packets.nextOffset() < chunk.end()) {
            return true;
        }
        finish();
        return false;
    }

    private void start() {
        started = true;
        if (!chunk.first()) {
            readHeader();
            log.clear();
            return;
        }
        Cause cause = chunk.buffer().gapBefore();
        if (cause != null) {
            // Before the context, since it belongs to the thread that the last buffer ended with.
            log.addNote(new Log.Break(cause, chunk.firstTsc(config)));
        }
    }

    private void finish() {
        if (packets.nextOffset() > chunk.end()) {
            // Only a corrupt packet can reach into a PSB.
            interpreter.gap(Cause.CORRUPT, 0);
            packets.seek(chunk.end());
        }
        if (chunk.end() < chunk.buffer().bytes().size()) {
            readHeader();
        } else {
            interpreter.endOfTrace();
        }
        log.addNote(Log.Tick.TICK);
    }

    private void readHeader() {
        boolean more = step();
        // A second PSB, which only a corrupt trace has here, may be the next chunk's.
        while (more && interpreter.isInHeader() && !packets.isAtPsb()) {
            more = step();
        }
    }

    private boolean step() {
        if (!packets.next()) {
            return false;
        }
        if (clock != null && clock.observe(packets)) {
            setTime(clock.now());
        }
        interpreter.interpret();
        return true;
    }

    private void setTime(long tsc) {
        boolean first = log.now == FlowSink.NO_TIME;
        log.now = tsc;
        if (first && tsc != FlowSink.NO_TIME) {
            log.addNote(Log.Tick.TICK);
        }
    }

    /// Leaves the reader before a packet that the interpreter has to see.
    private void sprint() {
        int end = (int) Math.min(packets.plainEnd, packets.position + chunk.end() - packets.nextOffset());
        int left = interpreter.place.follow(Graph.DONE, end);
        if (left == Graph.DONE) {
            return;
        }
        // Go back for the rest of the symbol. To read its TIP again gives the same address.
        packets.position = interpreter.place.symbolPosition;
        if (Encoding.isShortTnt(packets.window[packets.position] & 0xff)) {
            packets.next();
            interpreter.outcomes(left >> 1);
        }
    }
}

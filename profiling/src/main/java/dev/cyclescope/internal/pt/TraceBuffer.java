package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.internal.flow.Occupants;
import dev.cyclescope.pt.PtConfig;
import org.jspecify.annotations.Nullable;

/// Trace without a break, and what is known about it.
///
/// @param stream buffers of one stream follow each other in time, on one CPU or for one thread
/// @param gapBefore why this does not continue the stream's last buffer, if there is one
public record TraceBuffer(
        int stream,
        TraceBytes bytes,
        TimeScale scale,
        Occupants threads,
        @Nullable Cause gapBefore) {

    /// Timestamps are on or off throughout, and each PSB+ has one.
    public boolean hasTime(PtConfig config) {
        return new Chunk(this, bytes.nextPsb(0), bytes.size(), true).firstTsc(config) != FlowSink.NO_TIME;
    }

    TraceBuffer with(TraceBytes others) {
        return new TraceBuffer(stream, others, scale, threads, gapBefore);
    }
}

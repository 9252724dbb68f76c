package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.internal.flow.Occupants;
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

    TraceBuffer with(TraceBytes others) {
        return new TraceBuffer(stream, others, scale, threads, gapBefore);
    }
}

package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.pt.PtConfig;
import java.util.List;
import java.util.function.Supplier;

/// A trace, ready to decode.
///
/// @param recorded the buffers as they were stored
/// @param buffers the same, less what samples and snapshots repeat
/// @param warnings tells of the files that were needed so far and could not be used
public record Input(
        PtConfig config, List<TraceBuffer> recorded, List<TraceBuffer> buffers, Supplier<List<String>> warnings) {
    /// Timestamps are on or off for a whole recording, and each PSB+ has one.
    public boolean hasTime() {
        return buffers.stream().anyMatch(buffer -> Chunk.whole(buffer).firstTsc(config) != FlowSink.NO_TIME);
    }
}

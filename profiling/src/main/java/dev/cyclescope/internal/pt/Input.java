package dev.cyclescope.internal.pt;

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

    public boolean hasTime() {
        return buffers.stream().anyMatch(buffer -> buffer.hasTime(config));
    }
}

package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.internal.flow.Occupants;
import dev.cyclescope.pt.PacketKind;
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
    private static final int LONGEST_HEADER_PACKETS = 64;

    /// Timestamps are on or off throughout, and each PSB+ has one. The second is tried in case the first is corrupt.
    public boolean hasTime(PtConfig config) {
        long first = bytes.nextPsb(0);
        return tscOfPsb(first, config) != FlowSink.NO_TIME
                || tscOfPsb(bytes.nextPsb(first + TraceBytes.PSB_BYTES), config) != FlowSink.NO_TIME;
    }

    /// The TSC in the PSB+ at an offset, or [FlowSink#NO_TIME].
    long tscOfPsb(long offset, PtConfig config) {
        var packets = new PacketReader(bytes, config, offset);
        for (int count = 0; count < LONGEST_HEADER_PACKETS && packets.next(); count++) {
            if (packets.kind() == PacketKind.TSC) {
                return packets.payload();
            }
            if (packets.kind() == PacketKind.PSBEND || packets.kind() == PacketKind.BAD) {
                break;
            }
        }
        return FlowSink.NO_TIME;
    }

    TraceBuffer with(TraceBytes others) {
        return new TraceBuffer(stream, others, scale, threads, gapBefore);
    }
}

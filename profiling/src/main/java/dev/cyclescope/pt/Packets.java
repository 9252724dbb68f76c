package dev.cyclescope.pt;

import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.internal.pt.PacketReader;
import dev.cyclescope.internal.pt.TraceBuffer;
import dev.cyclescope.internal.pt.TraceClock;
import org.jspecify.annotations.Nullable;

/// A cursor over the packets of one buffer, from its first PSB. It allocates nothing per packet.
///
/// ```java
/// for (Packets packets = decoder.packets(0); packets.next(); ) {
///     if (packets.kind() == PacketKind.PTW) { use(packets.payload()); }
/// }
/// ```
public final class Packets {
    private final PacketReader reader;
    private final TraceBuffer buffer;
    private final PtConfig config;
    private @Nullable TraceClock clock;
    private boolean relative;
    private long lastIp;
    private long time = FlowSink.NO_TIME;

    Packets(TraceBuffer buffer, PtConfig config) {
        this.buffer = buffer;
        this.config = config;
        reader = new PacketReader(buffer.bytes(), config, buffer.bytes().nextPsb(0));
    }

    /// Makes the cursor keep track of [#time] and [#ip], which slows it. Call this before [#next].
    public Packets tracking() {
        clock = new TraceClock(config);
        relative = !buffer.hasTime(config);
        return this;
    }

    /// A packet that the end of the buffer cuts short is left out.
    public boolean next() {
        boolean found = reader.next();
        if (clock != null && found) {
            track(clock);
        }
        return found;
    }

    private void track(TraceClock tracked) {
        if (tracked.observe(reader) && (tracked.hasTsc() || relative)) {
            time = Math.max(time, tracked.hasTsc() ? buffer.scale().time(tracked.tsc()) : tracked.tsc());
        }
        lastIp = reader.updateIp(lastIp);
    }

    public PacketKind kind() {
        return reader.kind();
    }

    /// From the start of the buffer.
    public long offsetBytes() {
        return reader.offset();
    }

    public long sizeBytes() {
        return Math.max(0, reader.nextOffset() - reader.offset());
    }

    /// The main field: see [PacketKind].
    public long payload() {
        return reader.payload();
    }

    /// The second field, if there is one: see [PacketKind].
    public int detail() {
        return reader.detail();
    }

    /// The packet's IP bit: whether the next FUP gives its address.
    public boolean expectsFup() {
        return reader.expectsFup();
    }

    /// The whole address that this packet stands for, or 0 if it has none.
    public long ip() {
        requireTracking();
        return kind().hasAddress() && detail() != 0 ? lastIp : 0;
    }

    /// The time after this packet, or [FlowSink#NO_TIME] before the first TSC. It never goes backwards. A buffer with
    /// MTC or CYC packets but no TSC counts ticks from its start.
    public long time() {
        requireTracking();
        return time;
    }

    private void requireTracking() {
        if (clock == null) {
            throw new IllegalStateException("call tracking() first");
        }
    }

    /// The fields as text, with values in hex, and outcomes as 1 for taken and 0, the oldest first.
    public String describe() {
        String payload = Long.toHexString(payload());
        return switch (kind()) {
            case PAD, PSB, PSBEND, OVF, STOP, BAD -> "";
            case TNT_8, TNT_64 -> Long.toBinaryString(reader.outcomes()).substring(1);
            case TIP, TIP_PGE, TIP_PGD, FUP, BIP, EVD -> detail() + " " + payload;
            case MODE -> (detail() == 0 ? "exec " : "tsx ") + payload;
            case TMA, PIP, BBP -> payload + " " + Integer.toHexString(detail());
            case PTW, CFE -> detail() + (expectsFup() ? " 1 " : " 0 ") + payload;
            case TRIG -> payload + (expectsFup() ? " 1" : " 0") + (detail() < 0 ? "" : " " + detail());
            case EXSTOP, BEP -> expectsFup() ? "1" : "0";
            case VMCS, TSC, MTC, CYC, CBR, MNT, MWAIT, PWRE, PWRX -> payload;
        };
    }
}

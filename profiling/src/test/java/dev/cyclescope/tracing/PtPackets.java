package dev.cyclescope.tracing;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.pt.BlockEnd;
import dev.cyclescope.internal.pt.InstructionReader;
import dev.cyclescope.perfdata.PerfData;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;

/// Writes the packets that Intel PT would for a path, without return compression.
public final class PtPackets {
    private static final int TIP = 0xcd;
    private static final int TIP_PGE = 0xd1;
    private static final int TIP_PGD = 0x01;
    private static final int FUP = 0xdd;

    private final Packer out = new Packer();

    private PtPackets bytes(int... values) {
        Arrays.stream(values).forEach(value -> out.bytes(new byte[] {(byte) value}));
        return this;
    }

    /// A sync point with the time, and the start of tracing.
    public PtPackets begin(long ip, long tsc) {
        out.bytes(HexFormat.of().parseHex("0282".repeat(8)));
        time(tsc).bytes(0x99, 0x01, 0x02, 0x23, TIP_PGE).out.i64(ip);
        return this;
    }

    public PtPackets time(long tsc) {
        out.i64((tsc << 8) | 0x19);
        return this;
    }

    public PtPackets outcome(boolean taken) {
        return bytes(taken ? 6 : 4);
    }

    public PtPackets jump(long target) {
        bytes(TIP).out.i64(target);
        return this;
    }

    /// The next branch that needs a packet leads out of the trace.
    public PtPackets leave() {
        return bytes(TIP_PGD);
    }

    public PtPackets interrupt(long ip) {
        bytes(FUP).out.i64(ip);
        return leave();
    }

    public MemorySegment toSegment() {
        return MemorySegment.ofArray(out.toBytes());
    }

    /// The path of a stepped recording of one thread, all at one time.
    public static MemorySegment of(Path stepped, long tsc) {
        var packets = new PtPackets();
        try (var data = PerfData.open(stepped)) {
            Decoded.traceOf(data).blocks(new FlowSink() {
                private InstructionReader reader;
                private BlockEnd end = BlockEnd.PLAIN;
                private long next;

                @Override
                public void thread(TracedThread thread, long instructions) {
                    reader = new InstructionReader(thread.code(), Long.SIZE);
                }

                @Override
                public void block(long first, long last, int instructions, long time) {
                    arriveAt(first);
                    end = reader.classify(last);
                    next = reader.next();
                }

                private void arriveAt(long ip) {
                    if (end.isConditional()) {
                        packets.outcome(ip != next);
                    } else if (end == BlockEnd.RETURN
                            || end == BlockEnd.INDIRECT_CALL
                            || end == BlockEnd.INDIRECT_JUMP) {
                        packets.jump(ip);
                    }
                    end = BlockEnd.PLAIN;
                }

                @Override
                public void branch(BranchKind kind, long from, long to, long instructions, long time) {
                    if (kind == BranchKind.BEGIN) {
                        packets.begin(to, tsc);
                    } else if (from == 0) {
                        packets.leave();
                    } else {
                        arriveAt(from);
                        packets.interrupt(from);
                    }
                }
            });
        }
        return packets.toSegment();
    }
}

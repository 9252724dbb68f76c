package dev.cyclescope.tracing;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.internal.pt.BlockEnd;
import dev.cyclescope.internal.pt.InstructionReader;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.pt.Pt;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/// Writes the packets that Intel PT would for a path, without return compression.
public final class PtPackets {
    private final Pt out = Pt.pt();

    /// A sync point with the time, and the start of tracing.
    public PtPackets begin(long ip, long tsc) {
        out.psb().tsc(tsc).mode(64).psbEnd().enable(ip);
        return this;
    }

    public PtPackets time(long tsc) {
        out.tsc(tsc);
        return this;
    }

    public PtPackets outcome(boolean taken) {
        out.tnt(taken ? "1" : "0");
        return this;
    }

    public PtPackets jump(long target) {
        out.tip(target);
        return this;
    }

    /// The next branch that needs a packet leads out of the trace.
    public PtPackets leave() {
        out.disable();
        return this;
    }

    public PtPackets interrupt(long ip) {
        out.stopAt(ip);
        return this;
    }

    public MemorySegment toSegment() {
        return MemorySegment.ofArray(out.bytes());
    }

    /// The path of a stepped recording of one thread, all at one time.
    public static MemorySegment of(Path stepped, long tsc) {
        var packets = new PtPackets();
        try (var data = PerfData.open(stepped)) {
            Tracer.decode(data).blocks(new FlowSink() {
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

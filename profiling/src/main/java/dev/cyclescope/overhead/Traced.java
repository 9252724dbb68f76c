package dev.cyclescope.overhead;

import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.threads.Parallel;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.process.Exit;
import dev.cyclescope.pt.PacketKind;
import dev.cyclescope.pt.Packets;
import dev.cyclescope.pt.PtDecoder;
import dev.cyclescope.tracing.TraceMechanism;
import dev.cyclescope.tracing.TraceOptions;
import dev.cyclescope.tracing.TraceSummary;
import dev.cyclescope.tracing.TracedCommand;
import dev.cyclescope.tracing.Tracer;
import java.util.BitSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/// One run of a workload under the tracer, or without it.
///
/// @param whole false for a command that was let go before its end; `nanos` is then the time up to that point
/// @param values how many different PTWRITE values came out of the trace
record Traced(
        double nanos, boolean whole, double bytes, double branches, double losses, double overflows, double values) {
    /// BTS and stepping would make a command last for hours.
    private static final long SLOW_TRACE_MILLIS = 1500;

    private static final int MOST_VALUES = 1 << 24;

    static Traced plain(Bench bench, Workload workload) {
        return new Traced(bench.plain(workload), true, 0, 0, 0, 0, 0);
    }

    static Traced of(Bench bench, Workload workload, TraceOptions options) {
        bench.stepAside(workload);
        return bench.withFile(file -> {
            try (Tracer tracer = bench.lab.rig.trace(options.leaveJvmsAlone(), workload.target(Set.of()), file)) {
                return workload instanceof Workload.Loop loop
                        ? read(bench.time(loop), true, tracer.stop())
                        : ofCommand(bench, workload, tracer);
            }
        });
    }

    private static Traced ofCommand(Bench bench, Workload workload, Tracer tracer) {
        long start = System.nanoTime();
        TracedCommand command = tracer.command().orElseThrow();
        bench.pin(command.pid());
        CompletableFuture<Exit> exit = command.onExit();
        CompletableFuture<Boolean> ended = exit.thenApply(_ -> true);
        boolean whole = Parallel.join(
                tracer.mechanism() == TraceMechanism.PT
                        ? ended
                        : ended.completeOnTimeout(false, SLOW_TRACE_MILLIS, TimeUnit.MILLISECONDS));
        long nanos = System.nanoTime() - start;
        TraceSummary summary = tracer.stop();
        Bench.check(workload, Parallel.join(exit));
        return read((double) nanos, whole, summary);
    }

    private static Traced read(double nanos, boolean whole, TraceSummary summary) {
        long branches = summary.takenBranches().orElse(0);
        long overflows = 0;
        var values = new BitSet();
        try (var data = PerfData.open(summary.file())) {
            if (summary.mechanism() == TraceMechanism.BTS) {
                branches = data.sampleCount() > 0 ? data.sampleCount() : summary.traceBytes() / BtsRecords.BYTES;
            } else if (summary.mechanism() == TraceMechanism.PT) {
                overflows = scan(PtDecoder.of(data), values);
            }
        }
        return new Traced(
                nanos,
                whole,
                (double) summary.traceBytes(),
                (double) branches,
                (double) (summary.losses() + summary.lostRecords()),
                (double) overflows,
                values.cardinality());
    }

    /// Notes the small values, and returns the number of overflows.
    private static long scan(PtDecoder decoder, BitSet values) {
        long overflows = 0;
        for (int buffer = 0; buffer < decoder.bufferCount(); buffer++) {
            for (Packets packets = decoder.packets(buffer); packets.next(); ) {
                overflows += packets.kind() == PacketKind.OVF ? 1 : 0;
                if (packets.kind() == PacketKind.PTW && packets.payload() > 0 && packets.payload() < MOST_VALUES) {
                    values.set((int) packets.payload());
                }
            }
        }
        return overflows;
    }
}

package dev.cyclescope.pt;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.flow.CallSink;
import dev.cyclescope.flow.CallTracker;
import dev.cyclescope.flow.CodeImages;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.FunctionCounts;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.pt.FlowDetail;
import dev.cyclescope.internal.pt.Input;
import dev.cyclescope.internal.pt.PerfInput;
import dev.cyclescope.internal.pt.Schedule;
import dev.cyclescope.internal.pt.TimeScale;
import dev.cyclescope.internal.pt.TraceBuffer;
import dev.cyclescope.internal.pt.TraceBytes;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.symbols.SymbolOptions;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/// Decodes an Intel PT trace, to whichever depth you need. Each method is a pass of its own over the trace.
///
/// ```java
/// try (var data = PerfData.open(Path.of("perf.data"))) {
///     PtDecoder decoder = PtDecoder.of(data);
///     long instructions = decoder.countBlocks().totals().instructions();
/// }
/// ```
/// Work is shared among threads, but sinks are called in order on the caller's, and no result depends on their number.
/// What cannot be followed is a [dev.cyclescope.flow.FlowEvent.Gap], never an exception.
public final class PtDecoder implements Trace {
    public static final int MAX_THREADS = 1024;

    private static final long LEAST_HEAP_PER_THREAD = 128 << 20;

    private final Input input;
    private final int threads;

    private PtDecoder(Input input, int threads) {
        this.input = input;
        this.threads = threads;
    }

    private PtDecoder(Input input) {
        this(
                input,
                Math.clamp(
                        Runtime.getRuntime().maxMemory() / LEAST_HEAP_PER_THREAD,
                        1,
                        Runtime.getRuntime().availableProcessors()));
    }

    public static boolean holdsTrace(PerfData data) {
        return data.auxTraceInfo()
                .filter(info -> info.type() == AuxTraceInfo.INTEL_PT)
                .isPresent();
    }

    /// The recording must stay open while the decoder is used.
    public static PtDecoder of(PerfData data) {
        return of(data, SymbolOptions.DEFAULT, new CodeImages().build(SymbolOptions.DEFAULT));
    }

    /// @param extraCode is seen in every process, before its own mappings: a copy of the kernel's or a JIT's code, say
    public static PtDecoder of(PerfData data, SymbolOptions options, CodeSpace extraCode) {
        if (!holdsTrace(data)) {
            throw new CyclescopeException(data.name() + " holds no Intel PT trace");
        }
        return new PtDecoder(PerfInput.of(data, data.auxTraceInfo().orElseThrow(), options, extraCode));
    }

    /// For the packets of one thread or CPU. Other threads must be able to read the segment.
    public static PtDecoder ofRaw(MemorySegment packets, CodeSpace code, PtConfig config) {
        return ofCircular(packets, 0, code, config);
    }

    /// @param wrapOffset where the next byte would have been written, and so where the oldest is
    public static PtDecoder ofCircular(MemorySegment ring, long wrapOffset, CodeSpace code, PtConfig config) {
        if (wrapOffset < 0 || wrapOffset > ring.byteSize()) {
            throw new CyclescopeException("a buffer of " + ring.byteSize() + " bytes cannot wrap at " + wrapOffset);
        }
        var thread = new TracedThread(-1, -1, -1, "", code);
        var bytes = new TraceBytes(List.of(ring.asSlice(wrapOffset), ring.asSlice(0, wrapOffset)));
        var buffers = List.of(new TraceBuffer(0, bytes, TimeScale.of(config), _ -> thread, null));
        return new PtDecoder(new Input(config, buffers, buffers, code::warnings));
    }

    /// The default is one for each core, if the heap has 128 MiB for each.
    public PtDecoder withThreads(int count) {
        if (count < 1 || count > MAX_THREADS) {
            throw new CyclescopeException("the number of threads must be from 1 to " + MAX_THREADS + ", not " + count);
        }
        return new PtDecoder(input, count);
    }

    public PtConfig config() {
        return input.config();
    }

    @Override
    public String mechanism() {
        return "Intel PT";
    }

    @Override
    public Clock clock() {
        if (!input.hasTime()) {
            return Clock.NONE;
        }
        return input.buffers().getFirst().scale().isInNanos() ? Clock.NANOSECONDS : Clock.TICKS;
    }

    /// The number of unbroken stretches of trace: one for each CPU or thread, sample, snapshot and loss.
    public int bufferCount() {
        return input.recorded().size();
    }

    /// Packets are as they were recorded, while the other passes leave out what samples and snapshots repeat.
    public Packets packets(int buffer) {
        return new Packets(input.recorded().get(buffer), input.config());
    }

    /// The quickest way to know exactly what ran, if not in which order.
    public BlockCounts countBlocks() {
        return Schedule.count(input, threads);
    }

    @Override
    public Optional<FunctionCounts> countFunctions() {
        return Optional.of(Schedule.countFunctions(input, threads));
    }

    @Override
    public FlowTotals blocks(FlowSink sink) {
        return Schedule.play(input, FlowDetail.BLOCKS, threads, sink);
    }

    @Override
    public FlowTotals branches(FlowSink sink) {
        return Schedule.play(input, FlowDetail.BRANCHES, threads, sink);
    }

    @Override
    public FlowTotals calls(Function<TracedThread, CallSink> sinks) {
        var tracker = new CallTracker(sinks);
        FlowTotals totals = Schedule.play(input, FlowDetail.CALLS, threads, tracker);
        tracker.finish();
        return totals;
    }

    @Override
    public List<String> warnings() {
        return input.warnings().get();
    }
}

package dev.cyclescope.tracing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.tracing.CodeLog;
import dev.cyclescope.internal.tracing.TraceWriter;
import dev.cyclescope.measure.IterationListener;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.perfdata.TimeConversion;
import dev.cyclescope.pt.PtDecoder;
import dev.cyclescope.sampling.Target;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// Keeps Intel PT running on the calling thread, holds on to the traces of the slowest iterations and of some typical
/// ones, and tells them apart.
///
/// ```java
/// try (var run = Run.open(workload, Options.DEFAULT); var tracer = SlowTracer.open(Path.of("slow"))) {
///     run.listen(tracer);
///     run.measure();
///     tracer.save().forEach(slow -> System.out.println(slow.unusual()));
/// }
/// ```
public final class SlowTracer implements IterationListener, AutoCloseable {
    private static final int KEPT = 5;
    private static final int RECENT = 255;
    /// A typical iteration is read a little beyond its ends, so that no code between iterations seems unusual.
    private static final long SLACK_NANOS = 1000;

    private static final double MOST_TYPICAL_RATIO = 1.25;

    /// Room for one iteration's trace, set aside beforehand so that keeping one allocates none.
    private static final class Kept {
        final MemorySegment room;
        long bytes;
        long iteration;
        long startTicks;
        long ticks = -1;

        Kept(long roomBytes) {
            room = Arena.ofAuto().allocate(roomBytes);
        }
    }

    private final Set<String> notes = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Path folder;
    private final Recording.Request request;
    private final Buffers buffers;
    private final Buffers.Buffer buffer;
    private final PerfEvent tracer;
    private final Context context;
    private final TimeConversion clock;
    private final List<SideBand> described = new ArrayList<>();
    private final List<byte[]> records = new ArrayList<>();
    private final List<Kept> slowest;
    private final List<Kept> typical;
    private final long[] recent = new long[RECENT];
    private Kept leastSlow;
    private long seen;
    private long nextTypical = 1;
    private boolean justCopied;

    SlowTracer(Kernel kernel, Path folder, TraceOptions options) {
        this.folder = folder;
        request = request(kernel, options);
        TraceEvent event = eventFor(request);
        buffers = new Buffers(event, request.threads(), notes);
        try {
            clock = buffers.clock()
                    .orElseThrow(() ->
                            refused("the kernel's clock is not the TSC, so iterations cannot be found in a trace"));
            Files.createDirectories(folder);
        } catch (IOException | CyclescopeException failure) {
            buffers.close();
            throw failure instanceof IOException cause
                    ? new CyclescopeException("cannot make the folder " + folder + ": " + Bytes.reason(cause), cause)
                    : (CyclescopeException) failure;
        }
        buffer = buffers.all.getFirst();
        tracer = buffer.tracers.getFirst();
        slowest = Stream.generate(() -> new Kept(buffers.bytes())).limit(KEPT).toList();
        typical = Stream.generate(() -> new Kept(buffers.bytes())).limit(KEPT).toList();
        leastSlow = slowest.getFirst();
        context = new Context(event, buffers, notes);
        buffer.trackers.forEach(PerfEvent::enable);
        context.describe(request.processes(), described::add);
        context.code.start();
        tracer.enable();
    }

    /// @throws CyclescopeException without Intel PT, or if the folder cannot be made
    public static SlowTracer open(Path folder) {
        return new SlowTracer(Kernel.real(), folder, new TraceOptions());
    }

    /// Fails as [#open] would for want of Intel PT.
    public static void requireAvailable() {
        eventFor(request(Kernel.real(), new TraceOptions()));
    }

    private static Recording.Request request(Kernel kernel, TraceOptions options) {
        return new Recording.Request(kernel, options.snapshot(), Target.thisThread(), Path.of(""));
    }

    private static TraceEvent eventFor(Recording.Request request) {
        try {
            if (PtTerms.countsCycles(request.kernel())) {
                request.options().timing(TraceOptions.Timing.CYCLES);
            }
            return TraceEvent.of(TraceMechanism.PT, request);
        } catch (Unavailable obstacle) {
            throw refused(String.valueOf(obstacle.getMessage()));
        }
    }

    private static CyclescopeException refused(String why) {
        return new CyclescopeException("cannot trace slow iterations with Intel PT: " + why);
    }

    @Override
    public void ended(long iteration, long startTicks, long ticks) {
        recent[(int) (seen++ % RECENT)] = ticks;
        if (justCopied && ticks < 2 * leastSlow.ticks) {
            // Our copying has emptied the caches, which is enough to make this one slow.
            justCopied = false;
            return;
        }
        justCopied = false;
        if (ticks > leastSlow.ticks) {
            keep(leastSlow, iteration, startTicks, ticks);
            leastSlow = Collections.min(slowest, Comparator.comparingLong(kept -> kept.ticks));
        }
        if (seen >= nextTypical) {
            // Both odd and even iterations get a turn.
            nextTypical = seen * 3 / 2 + 1;
            long median = median();
            Kept oddest = Collections.max(typical, Comparator.comparingLong(kept -> distance(kept.ticks, median)));
            if (distance(ticks, median) <= distance(oddest.ticks, median)) {
                keep(oddest, iteration, startTicks, ticks);
            }
        }
    }

    private static long distance(long ticks, long median) {
        return ticks < 0 ? Long.MAX_VALUE : Math.abs(ticks - median);
    }

    private long median() {
        long[] sorted = Arrays.copyOf(recent, Math.clamp(seen, 1, RECENT));
        Arrays.sort(sorted);
        return sorted[(sorted.length - 1) / 2];
    }

    private void keep(Kept kept, long iteration, long startTicks, long ticks) {
        tracer.disable();
        kept.bytes = 0;
        for (MemorySegment part : requireNonNull(buffer.area).content()) {
            kept.room.asSlice(kept.bytes).copyFrom(part);
            kept.bytes += part.byteSize();
        }
        kept.iteration = iteration;
        kept.startTicks = startTicks;
        kept.ticks = ticks;
        drain();
        justCopied = true;
        tracer.enable();
    }

    private void drain() {
        context.drain(buffer, part -> records.add(part.toArray(JAVA_BYTE)));
    }

    /// Ends the tracing, and writes `slow-N.data` and `typical-N.data`, where N is the iteration. Call it once.
    ///
    /// @return slowest first
    public List<SlowTrace> save() {
        tracer.disable();
        drain();
        context.describe(request.processes(), described::add);
        CodeLog code = context.code.finish();
        context.stop();
        context.jit.captureAll(notes);
        var usual = new HashSet<List<String>>();
        long median = median();
        long limit = typical.stream()
                .mapToLong(kept -> distance(kept.ticks, median))
                .min()
                .orElseThrow();
        for (Kept kept : typical) {
            if (kept.ticks >= 0
                    && ((double) kept.ticks <= MOST_TYPICAL_RATIO * (double) median
                            || distance(kept.ticks, median) == limit)) {
                var profile = new IterationProfile(
                        write("typical", kept, code), from(kept) - SLACK_NANOS, to(kept) + SLACK_NANOS);
                usual.addAll(profile.functions.keySet());
            }
        }
        return slowest.stream()
                .filter(kept -> kept.ticks >= 0)
                .sorted(Comparator.comparingLong(kept -> -kept.ticks))
                .map(kept -> compare(kept, write("slow", kept, code), usual))
                .toList();
    }

    private long from(Kept kept) {
        return clock.toNanos(kept.startTicks);
    }

    private long to(Kept kept) {
        return clock.toNanos(kept.startTicks + kept.ticks);
    }

    private Path write(String kind, Kept kept, CodeLog code) {
        Path path = folder.resolve(kind + "-" + kept.iteration + ".data");
        try (TraceWriter file = context.create(path)) {
            described.forEach(content -> file.writer.write(content, 0));
            records.forEach(file.writer::write);
            file.piece(buffer.stream, 0, kept.startTicks + kept.ticks, List.of(kept.room.asSlice(0, kept.bytes)));
            file.finish(request.kernel(), code);
            context.jit.writeTo(file.writer);
        }
        return path;
    }

    private SlowTrace compare(Kept kept, Path file, Set<List<String>> usual) {
        var profile = new IterationProfile(file, from(kept), to(kept));
        profile.functions.keySet().removeAll(usual);
        List<SlowTrace.Function> unusual = profile.functions.values().stream()
                .sorted(Comparator.comparingLong(SlowTrace.Function::nanos)
                        .thenComparingLong(SlowTrace.Function::instructions)
                        .reversed()
                        .thenComparing(SlowTrace.Function::name))
                .toList();
        boolean whole = kept.bytes < buffers.bytes() || firstTime(file) <= from(kept);
        return new SlowTrace(kept.iteration, file, from(kept), to(kept), whole, profile.gaps, unusual);
    }

    private static long firstTime(Path file) {
        long[] first = {Long.MAX_VALUE};
        try (var data = PerfData.open(file)) {
            PtDecoder.of(data).blocks(new FlowSink() {
                @Override
                public void branch(BranchKind kind, long from, long to, long instructions, long time) {
                    first[0] = time == NO_TIME ? first[0] : Math.min(first[0], time);
                }
            });
        }
        return first[0];
    }

    /// Each way in which the traces fall short, such as a smaller buffer or missing names.
    public List<String> notes() {
        return List.copyOf(notes);
    }

    @Override
    public void close() {
        context.stop();
        buffers.close();
    }
}

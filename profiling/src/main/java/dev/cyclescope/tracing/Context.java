package dev.cyclescope.tracing;

import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.perfdata.SideBandCodec;
import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.sampling.JitCapture;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.internal.tracing.CodeWatch;
import dev.cyclescope.internal.tracing.TraceWriter;
import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.perfdata.TimeConversion;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/// All that gives a hardware trace its meaning: threads, mappings, generated code and its names, and losses.
final class Context {
    final CodeWatch code;
    final JitCapture jit;
    long truncations;
    long lostRecords;
    long sampleBytes;

    private final TraceEvent event;
    private final Buffers buffers;
    private final Set<String> notes;
    private final Proc proc = new Proc(Kernel.real());
    private final Optional<TimeConversion> clock;
    private final Set<SideBand> described = new HashSet<>();

    Context(TraceEvent event, Buffers buffers, Set<String> notes) {
        this.event = event;
        this.buffers = buffers;
        this.notes = notes;
        clock = buffers.clock();
        boolean isPt = event.route == TraceEvent.Route.PT;
        // Without a clock, all that can be told of a time is that it is after the start.
        LongSupplier now =
                () -> clock.map(known -> known.toNanos(Clock.ticks())).orElse(isPt ? 1L : 0L);
        code = new CodeWatch(now, isPt, notes);
        jit = new JitCapture(proc, event.options.jvmNames, now);
        if (clock.isEmpty() && isPt && event.perCpu) {
            notes.add("the kernel's clock is not the TSC, so the trace cannot tell threads apart; trace one with -t");
        }
    }

    TraceWriter create(Path path) {
        var file = new TraceWriter(path, buffers.describe());
        event.info(clock).ifPresent(info -> file.describe(info, clock.orElse(new TimeConversion(0, 1, 0))));
        if (event.options.kernel) {
            proc.describeKernel(content -> file.writer.write(content, 0));
        }
        return file;
    }

    /// Gives the names and mappings of running processes that it has not given before.
    void describe(Collection<Integer> pids, Consumer<SideBand> records) {
        for (int pid : pids) {
            proc.describe(pid, false, content -> {
                if (!described.contains(key(content))) {
                    records.accept(content);
                    notice(content, true);
                }
            });
        }
    }

    private static SideBand key(SideBand content) {
        return content instanceof SideBand.Mmap map
                ? new SideBand.Mmap(map.pid(), 0, map.start(), map.length(), 0, true, "", map.path())
                : content instanceof SideBand.Comm comm
                        ? new SideBand.Comm(comm.pid(), comm.tid(), "", false)
                        : content;
    }

    /// Passes on what a ring has received. Returns whether there was anything.
    boolean drain(Buffers.Buffer buffer, Consumer<MemorySegment> out) {
        long head = buffer.ring.head();
        if (head == buffer.ringTail) {
            return false;
        }
        buffer.ring.between(buffer.ringTail, head).forEach(out);
        RecordCursor record = buffer.ring.cursor();
        for (record.span(buffer.ringTail, head); record.advance(); ) {
            switch (record.type()) {
                case RecordType.SAMPLE -> sampleBytes += record.size();
                case RecordType.MMAP2, RecordType.FORK, RecordType.AUX, RecordType.LOST ->
                    notice(
                            SideBandCodec.decode(
                                    record.type(),
                                    record.misc(),
                                    MemorySegment.ofArray(record.bytes(0, record.size()))),
                            false);
                default -> {}
            }
        }
        buffer.ring.release(head);
        buffer.ringTail = head;
        return true;
    }

    private void notice(SideBand content, boolean existing) {
        code.notice(content);
        switch (content) {
            case SideBand.Mmap map -> {
                described.add(key(map));
                jit.notice(map, existing);
            }
            case SideBand.Comm comm -> described.add(key(comm));
            case SideBand.Aux aux -> truncations += aux.truncated() ? 1 : 0;
            case SideBand.Lost lost -> lostRecords += lost.records();
            case SideBand.Fork _
            when !event.perCpu ->
                notes.add(
                        "threads and processes that began during the trace are not in it, since each buffer follows one thread");
            default -> {}
        }
    }

    void stop() {
        code.stop();
        jit.stop();
    }
}

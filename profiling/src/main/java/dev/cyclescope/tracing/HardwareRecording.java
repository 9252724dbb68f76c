package dev.cyclescope.tracing;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.linux.AuxArea;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Poller;
import dev.cyclescope.internal.linux.Scheduling;
import dev.cyclescope.internal.perfdata.Saving;
import dev.cyclescope.internal.sampling.Jvms;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.internal.stat.Request;
import dev.cyclescope.internal.tracing.TraceWriter;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.HeldStart;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/// A trace by Intel PT or BTS. Its lock guards the file, and keeps callers from events that have been closed.
final class HardwareRecording extends Recording {
    private record Open(Buffers buffers, List<PerfEvent> tracers, Context context, TraceWriter file) {}

    private final TraceEvent event;
    private @Nullable Open open;
    private int snapshots;

    HardwareRecording(Request request, TraceEvent event) {
        super(event.mechanism(), request);
        this.event = event;
    }

    @Override
    TraceSummary record() {
        try {
            Optional<Child> command = start();
            Open now = requireNonNull(open);
            try (var poller = new Poller(now.tracers)) {
                var _ = stopRequest.thenRun(poller::wake);
                now.context.code.start();
                now.context.jit.watch();
                Scheduling.wakePromptly();
                started.complete(command.map(
                        child -> new TracedCommand(child, CompletableFuture.completedFuture(Optional.empty()))));
                while (!stopRequest.isDone()) {
                    poller.await(Saving.EVERY_MILLIS);
                    poller.forgetEnded();
                    drain(now);
                }
            }
            return finish(now);
        } finally {
            close();
        }
    }

    private Optional<Child> start() {
        List<String> command = request.target().command();
        if (request.tracesCommand()) {
            Map<String, String> variables = options.jvmNames ? Jvms.environment() : Map.of();
            return Optional.of(HeldStart.of(command, variables, pid -> open(List.of(pid)), () -> {}));
        }
        Set<Integer> threads = request.threads();
        threads.remove(Proc.ownTid());
        Open now = open(threads);
        now.buffers.all.forEach(buffer -> buffer.trackers.forEach(PerfEvent::enable));
        now.context.describe(request.processes(), content -> now.file.writer.write(content, 0));
        return command.isEmpty() ? Optional.empty() : Optional.of(Child.start(command));
    }

    private synchronized Open open(Collection<Integer> threads) {
        if (open != null) {
            // A script's second try. Its first file must not take the place of the user's old one.
            close();
            if (request.file().toFile().isFile()) {
                request.file().toFile().delete();
            }
        }
        var buffers = new Buffers(event, threads, notes);
        try {
            var context = new Context(event, buffers, notes);
            open = new Open(buffers, buffers.tracers(), context, context.create(request.file()));
            return open;
        } catch (RuntimeException failure) {
            buffers.close();
            throw failure;
        }
    }

    @Override
    synchronized void resume() {
        if (open != null && !request.tracesCommand()) {
            open.tracers.forEach(PerfEvent::enable);
        }
    }

    @Override
    synchronized void requestStop() {
        if (open != null) {
            open.tracers.forEach(PerfEvent::disable);
        }
        super.requestStop();
    }

    private synchronized void drain(Open now) {
        boolean any = false;
        for (Buffers.Buffer buffer : now.buffers.all) {
            boolean moved = now.context.drain(buffer, now.file.writer::write);
            if (buffer.area != null && !options.snapshot) {
                moved |= stream(buffer, buffer.area, now.file);
                if (moved && !stopRequest.isDone()) {
                    // The kernel disables an event that finds its area full.
                    buffer.tracers.forEach(PerfEvent::enable);
                }
            }
            any |= moved;
        }
        if (any) {
            now.file.writer.endRound();
        }
    }

    private boolean stream(Buffers.Buffer buffer, AuxArea area, TraceWriter file) {
        long head = area.head();
        long tail = buffer.areaTail;
        List<MemorySegment> parts = area.between(tail, head);
        if (event.route == TraceEvent.Route.PT) {
            // The processor gets the room back as it comes free, and not only after the whole write.
            file.piece(buffer.stream, tail, Clock.ticks(), parts, area::release);
        } else {
            // Records start afresh with the area, whose size is no multiple of theirs.
            long beforeWrap = parts.getFirst().byteSize();
            file.piece(
                    buffer.stream,
                    tail,
                    Clock.ticks(),
                    List.of(parts.getFirst().asSlice(0, beforeWrap - beforeWrap % BtsRecords.BYTES)));
            file.piece(buffer.stream, tail + beforeWrap, Clock.ticks(), parts.subList(1, parts.size()));
        }
        area.release(head);
        buffer.areaTail = head;
        return head != tail;
    }

    @Override
    synchronized void snapshot() {
        Open now = open;
        if (now == null || stopRequest.isDone()) {
            return;
        }
        now.tracers.forEach(PerfEvent::disable);
        // A file closes itself if the thread that writes to it has been interrupted.
        boolean interrupted = Thread.interrupted();
        try {
            saveSnapshot(now);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            now.tracers.forEach(PerfEvent::enable);
        }
    }

    private void saveSnapshot(Open now) {
        drain(now);
        for (Buffers.Buffer buffer : now.buffers.all) {
            List<MemorySegment> content = requireNonNull(buffer.area).content();
            now.file.piece(buffer.stream, buffer.areaTail, Clock.ticks(), content);
            buffer.areaTail +=
                    content.stream().mapToLong(MemorySegment::byteSize).sum();
        }
        now.file.writer.endRound();
        snapshots++;
    }

    private synchronized TraceSummary finish(Open now) {
        Context context = now.context;
        drain(now);
        if (options.snapshot) {
            saveSnapshot(now);
        }
        if (!event.perCpu) {
            // A thread's event does not see what the process's other threads map.
            context.describe(request.processes(), content -> now.file.writer.write(content, 0));
        }
        now.file.finish(event.kernel, context.code.finish());
        context.stop();
        context.jit.finish(now.file.writer, notes);
        return new TraceSummary(
                request.file(),
                mechanism,
                now.file.traceBytes() + context.sampleBytes,
                now.buffers.bytes(),
                context.truncations,
                context.lostRecords,
                snapshots,
                OptionalLong.empty(),
                List.copyOf(notes));
    }

    private synchronized void close() {
        Open now = open;
        open = null;
        if (now != null) {
            now.context.stop();
            now.buffers.close();
            now.file.close();
        }
    }
}

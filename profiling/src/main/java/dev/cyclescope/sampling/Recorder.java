package dev.cyclescope.sampling;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.counting.Jit;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Poller;
import dev.cyclescope.internal.linux.Scheduling;
import dev.cyclescope.internal.perfdata.Saving;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.sampling.Jvms;
import dev.cyclescope.internal.sampling.MachineFeatures;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.perfdata.PerfDataWriter;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Programs;
import dev.cyclescope.process.RunningProcess;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/// One recording, from opening its events to finishing its file. It runs on a thread of its own, which is not sampled.
final class Recorder {
    /// perf holds two rounds in memory to sort them.
    private static final int ROUND_BYTES = 16 << 20;

    private static final int SMALL_RING_BYTES = 128 << 10;
    static final int REHEARSALS = 5000;
    private static final AtomicBoolean REHEARSED = new AtomicBoolean();

    /// Completes with the command, if there is one, once sampling has begun.
    final CompletableFuture<Optional<Child>> started = new CompletableFuture<>();

    final CompletableFuture<SamplingSummary> finished = new CompletableFuture<>();

    private final CompletableFuture<Void> stopRequest = new CompletableFuture<>();
    private final Kernel kernel;
    private final Proc proc;
    private final SamplingOptions options;
    private final Target target;
    private final Path file;

    Recorder(Kernel kernel, SamplingOptions options, Target target, Path file) {
        this.kernel = kernel;
        this.proc = new Proc(kernel);
        this.options = options.copy();
        this.target = target;
        this.file = file;
    }

    void requestStop() {
        stopRequest.complete(null);
    }

    void run() {
        try {
            if (!target.command().isEmpty()) {
                Programs.requireRunnable(target.command());
            }
            Observer.rehearse();
            var plan = new Plan(kernel, options, target);
            SamplingSummary summary;
            try (var rings = new Rings(kernel, plan, options.ringBytes);
                    var events = new OpenEvents(kernel, plan, rings);
                    var launcher = new Launcher()) {
                open(events, launcher);
                summary = record(plan, rings, events, launcher);
            }
            finished.complete(summary);
        } catch (RuntimeException | Error failure) {
            started.completeExceptionally(failure);
            finished.completeExceptionally(failure);
        }
    }

    private void open(OpenEvents events, Launcher launcher) {
        if (target.isCommand() || target.wholeCpus()) {
            events.open(target.isCommand() ? launcher.tid : OpenEvents.ANY_THREAD);
            return;
        }
        var tids = new LinkedHashSet<Integer>();
        target.pids().forEach(pid -> tids.addAll(RunningProcess.of(pid).threads()));
        target.tids().forEach(tid -> tids.add(RunningProcess.ofThread(tid).id()));
        tids.removeAll(List.of(Proc.ownTid(), launcher.tid));
        tids.forEach(events::open);
        if (events.isEmpty()) {
            throw new CyclescopeException("the process ended before it could be sampled");
        }
    }

    private SamplingSummary record(Plan plan, Rings rings, OpenEvents events, Launcher launcher) {
        // Sampling whole CPUs is no reason to disturb every JVM on them.
        var observer = new Observer(plan, proc, options.jvmNames && !target.wholeCpus());
        try (var writer = PerfDataWriter.create(file, events.describe());
                Poller poller = rings.poller()) {
            proc.describeKernel(content -> writer.write(content, 0));
            rehearse(rings, poller, writer, observer);
            Scheduling.wakePromptly();
            var _ = stopRequest.thenRun(poller::wake);
            if (!target.isCommand()) {
                events.forEachLeader(PerfEvent::enable);
            }
            Collection<Integer> running = runningProcesses();
            Map<String, String> variables = options.jvmNames ? Jvms.environment() : Map.of();
            started.complete(
                    target.command().isEmpty()
                            ? Optional.empty()
                            : Optional.of(launcher.start(target.command(), variables)));
            for (int pid : running) {
                proc.describe(pid, options.dataAddresses, content -> {
                    writer.write(content, 0);
                    if (content instanceof SideBand.Mmap map) {
                        observer.jit.notice(map, true);
                    }
                });
                rings.drain(writer, observer, false);
            }
            observer.jit.watch();
            drainUntilStopped(rings, poller, writer, observer);
            events.forEachLeader(PerfEvent::disable);
            rings.drain(writer, observer, false);
            writer.endRound();
            finish(plan, events, observer, writer);
            return new SamplingSummary(
                    file,
                    Pebs.describe(kernel, plan),
                    observer.samples,
                    writer.dataBytes(),
                    observer.losses,
                    rings.bytes(),
                    List.copyOf(plan.notes));
        } finally {
            observer.jit.stop();
        }
    }

    /// A first wake-up costs the most. Small rings can have thousands a second, and overflow while the code for them
    /// is being compiled.
    private static void rehearse(Rings rings, Poller poller, PerfDataWriter writer, Observer observer) {
        boolean compile = rings.bytes() <= SMALL_RING_BYTES && !REHEARSED.getAndSet(true);
        for (int i = compile ? REHEARSALS : 1; i > 0; i--) {
            poller.await(0);
            rings.drain(writer, observer, true);
        }
        if (compile) {
            Jit.awaitIdle();
        }
    }

    private void drainUntilStopped(Rings rings, Poller poller, PerfDataWriter writer, Observer observer) {
        long savedAt = System.nanoTime();
        long savedBytes = 0;
        for (int wait = Saving.EVERY_MILLIS; !stopRequest.isDone(); ) {
            poller.await(wait);
            rings.drain(writer, observer, false);
            long now = System.nanoTime();
            wait = Saving.EVERY_MILLIS - (int) ((now - savedAt) / 1_000_000);
            if (wait <= 0 || writer.dataBytes() - savedBytes > ROUND_BYTES) {
                if (writer.dataBytes() > savedBytes) {
                    writer.endRound();
                }
                savedBytes = writer.dataBytes();
                savedAt = now;
                wait = Saving.EVERY_MILLIS;
            }
        }
    }

    private Collection<Integer> runningProcesses() {
        var pids = new LinkedHashSet<>(target.wholeCpus() ? proc.numbersIn("/proc") : List.<Integer>of());
        Stream.concat(target.pids().stream(), target.tids().stream()).forEach(id -> pids.add(proc.status(id, "Tgid")));
        return pids;
    }

    private void finish(Plan plan, OpenEvents events, Observer observer, PerfDataWriter writer) {
        var total = new SideBand.LostSamples(events.lost());
        if (total.samples() > 0) {
            writer.write(total, observer.latestTime());
            observer.losses = observer.losses.plus(total);
        }
        for (String path : observer.filesWithoutBuildId) {
            Optional.of(proc.buildId(path)).filter(id -> !id.isEmpty()).ifPresent(id -> writer.buildId(path, id));
        }
        List<String> tracepoints = plan.items.stream()
                .filter(item -> item.attr.type() == EventAttr.TYPE_TRACEPOINT && item.name.contains(":"))
                .map(item -> item.name)
                .toList();
        MachineFeatures.write(kernel, tracepoints, writer);
        observer.jit.stop();
        observer.jit.finish(writer, plan.notes);
    }
}

package dev.cyclescope.cli.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.Units;
import dev.cyclescope.cli.Signals;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.measure.Results;
import dev.cyclescope.measure.Run;
import dev.cyclescope.measure.Siblings;
import dev.cyclescope.process.Child;
import dev.cyclescope.tracing.SlowTracer;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The main class of the workload's JVM.
final class Worker {
    /// How long a stopped workload may take to return before its results are written without it.
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Path folder;
    private final Job job;
    private final AtomicBoolean writing = new AtomicBoolean();
    private volatile @Nullable Run run;
    private volatile @Nullable Siblings siblings;
    private volatile boolean stopped;
    private volatile boolean written;
    private String phase = "in its set-up";

    private Worker(Path folder) throws IOException, ClassNotFoundException {
        this.folder = folder;
        try (var in = new ObjectInputStream(Files.newInputStream(folder.resolve(WorkerJvm.JOB)))) {
            job = (Job) in.readObject();
        }
    }

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        Child.dieWithParent();
        var worker = new Worker(Path.of(arguments[0]));
        Signals.onTermination(_ -> worker.stop());
        worker.failingClearly(worker::work);
        // The workload's threads may not be daemons.
        System.exit(0);
    }

    private void failingClearly(AutoCloseable step) {
        try {
            step.close();
        } catch (Throwable thrown) {
            Throwable failure = thrown instanceof CyclescopeException ? thrown : new WorkloadFailure(phase, thrown);
            ReportFile.write(
                    folder.resolve(WorkerJvm.FAILURE),
                    out -> out.write(String.valueOf(failure.getMessage()).getBytes(UTF_8)));
        }
    }

    private void work() throws Exception {
        if (job.sibling() != null) {
            job.sibling().run(job, folder, opened -> {
                phase = "on one of the two CPUs";
                siblings = opened;
                if (stopped) {
                    opened.stop();
                }
            });
            return;
        }
        Target.Loaded loaded = job.target().load(JavaTarget.loaderFor(List.of(job.target())));
        try (var _ = loaded.teardown()) {
            // Left open: the JVM is about to end, and the kernel takes long to close each tracepoint.
            Run opened = Run.open(loaded.workload(), job.options());
            run = opened;
            if (stopped) {
                opened.stop();
            }
            measure(opened);
            phase = "in its tear-down";
        }
    }

    private void measure(Run opened) {
        phase = "while warming up";
        if (job.warmup() == Job.DEFAULT) {
            opened.warmUp();
        } else {
            opened.warmUp(job.warmup());
        }
        try (SlowTracer tracer = job.traceSlow().isEmpty() ? null : SlowTracer.open(Job.expand(job.traceSlow()))) {
            if (tracer != null) {
                opened.listen(tracer);
            }
            Results results =
                    job.iterations() == Job.DEFAULT ? opened.measure() : opened.measure((int) job.iterations());
            write(
                    results,
                    opened,
                    () -> tracer == null ? TracedIterations.NONE : new TracedIterations(tracer.save(), tracer.notes()));
        } catch (RuntimeException | Error thrown) {
            phase = "in iteration " + Units.count(opened.iterationsSoFar());
            throw thrown;
        }
    }

    private void write(Results results, Run from, Supplier<TracedIterations> traced) {
        if (writing.getAndSet(true)) {
            return;
        }
        try {
            if (results.iterations() > 0) {
                writeFiles(new Measured(job.name(), from.warmupCalls(), stopped, results, traced.get()));
            }
        } finally {
            written = true;
        }
    }

    private void writeFiles(Measured measured) {
        if (job.json() || job.forks() > 0) {
            ReportFile.write(folder.resolve(WorkerJvm.JSON), out -> MeasureJson.write(measured, out));
        }
        if (!job.json()) {
            ReportFile.write(
                    folder.resolve(WorkerJvm.TEXT),
                    out -> out.write(MeasureText.of(measured).getBytes(UTF_8)));
        }
        if (!job.csv().isEmpty()) {
            ReportFile.write(Job.expand(job.csv()), out -> MeasureCsv.write(measured.results(), out));
        }
        if (!job.html().isEmpty()) {
            ReportFile.write(Job.expand(job.html()), MeasurePage.of(measured)::writeTo);
        }
    }

    /// On a signal's thread.
    private void stop() {
        stopped = true;
        Optional.ofNullable(run).ifPresent(Run::stop);
        Optional.ofNullable(siblings).ifPresent(Siblings::stop);
        LockSupport.parkNanos(PATIENCE.toNanos());
        Optional.ofNullable(run)
                .ifPresent(stuck -> failingClearly(() ->
                        stuck.resultsSoFar().ifPresent(results -> write(results, stuck, () -> TracedIterations.NONE))));
        while (writing.get() && !written) {
            LockSupport.parkNanos(PATIENCE.toNanos());
        }
        // Time for the tear-down, if the workload has returned.
        LockSupport.parkNanos(PATIENCE.toNanos());
        System.exit(0);
    }
}

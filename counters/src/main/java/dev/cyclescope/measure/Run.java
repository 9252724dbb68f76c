package dev.cyclescope.measure;

import dev.cyclescope.internal.counting.Jit;
import dev.cyclescope.internal.counting.Owner;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.measure.Analysis;
import dev.cyclescope.internal.measure.Harness;
import dev.cyclescope.internal.measure.Log;
import dev.cyclescope.internal.measure.Moment;
import dev.cyclescope.internal.measure.Probe;
import dev.cyclescope.internal.measure.Scale;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/// Calls a workload a set number of times on the present thread, and keeps every iteration.
///
/// ```java
/// try (var run = Run.open(Workload.ofLong(table::lookUp), Options.DEFAULT.withJit())) {
///     run.warmUp();
///     Report report = run.measure(1_000_000).report();
/// }
/// ```
///
/// An iteration takes 16 bytes outside the heap, and 8 more for each event. Whatever the workload throws passes
/// through.
public final class Run implements AutoCloseable {
    public static final int MOST_ITERATIONS = Log.MOST_ROWS;

    private static final long DEFAULT_NANOS = 1_000_000_000;
    private static final int FEWEST_BY_DEFAULT = 10;
    private static final int MOST_BY_DEFAULT = 1_000_000;

    private record Progress(Log log, Moment start) {}

    private final Owner owner = new Owner("Run");
    private final Probe probe;
    private final Harness harness;
    private final boolean isJava;
    private final Runnable work;
    private final Scale scale;
    private final List<String> notes = new CopyOnWriteArrayList<>();
    private @Nullable IterationListener listener;
    private long warmupCalls;
    private long medianTicks = -1;
    private volatile boolean stopped;
    private volatile @Nullable Progress progress;

    Run(Kernel kernel, Workload workload, Options options) {
        isJava = workload.isJava();
        probe = new Probe(kernel, options, isJava);
        try {
            harness = new Harness(probe, owner, () -> stopped);
            scale = harness.calibrate(isJava);
            work = workload.on(probe, harness);
        } catch (RuntimeException failure) {
            probe.close();
            throw failure;
        }
    }

    /// Opens the counters and calibrates them, without calling the workload.
    ///
    /// @throws dev.cyclescope.CyclescopeException if a named event or the CPU is unknown or refused
    public static Run open(Workload workload, Options options) {
        return new Run(Kernel.real(), workload, options);
    }

    /// Calls the workload until the JIT has settled, for ten seconds at most.
    public void warmUp() {
        owner.check();
        note(harness.warmUpUntilSettled(work, isJava, scale));
    }

    /// Calls the workload exactly this many times.
    public void warmUp(long calls) {
        owner.check();
        note(harness.warmUp(work, calls));
    }

    private void note(Harness.Warmup warmup) {
        warmupCalls += warmup.calls();
        medianTicks = warmup.calls() == 0 ? medianTicks : warmup.medianTicks();
        if (!warmup.settled()) {
            notes.add("The JIT had not settled when warming up ended");
        }
    }

    public long warmupCalls() {
        return warmupCalls;
    }

    /// Has `listener` told of the iterations that are measured from now on. Its own time is in none of them.
    public void listen(IterationListener listener) {
        owner.check();
        this.listener = listener;
    }

    /// Measures for about a second: at least ten iterations, and at most a million.
    public Results measure() {
        if (medianTicks < 0) {
            return measure(MOST_BY_DEFAULT, true);
        }
        return measure(
                Math.clamp(Harness.callsIn(DEFAULT_NANOS, medianTicks, scale), FEWEST_BY_DEFAULT, MOST_BY_DEFAULT));
    }

    /// Measures this many iterations, or fewer if it is stopped. It ends the validity of earlier results.
    public Results measure(int iterations) {
        return measure(iterations, false);
    }

    private Results measure(int iterations, boolean againstTheClock) {
        owner.check();
        if (iterations < 1 || iterations > MOST_ITERATIONS) {
            throw new IllegalArgumentException(
                    "iterations must be from 1 to " + MOST_ITERATIONS + ", not " + iterations);
        }
        discardLog();
        var log = new Log(probe.kernel(), probe.columns(), iterations);
        var began = new Progress(log, Moment.now(probe));
        progress = began;
        // What our own preparations gave the compilers would pass for the workload's.
        Jit.awaitIdle();
        long deadline = System.nanoTime() + DEFAULT_NANOS;
        repeat(againstTheClock ? FEWEST_BY_DEFAULT : iterations, log);
        while (log.size() < iterations && !stopped && System.nanoTime() < deadline) {
            repeat(Math.min(log.size() / 4, iterations - log.size()), log);
        }
        return results(began, true);
    }

    private void repeat(int calls, Log log) {
        if (listener == null) {
            harness.repeat(work, calls, log);
        } else {
            harness.repeat(work, calls, log, listener);
        }
    }

    /// For any thread: ends warming up or measuring once the present call of the workload returns.
    public void stop() {
        stopped = true;
    }

    /// For any thread: how many of the iterations being measured have ended.
    public int iterationsSoFar() {
        Progress began = progress;
        return began == null ? 0 : began.log.size();
    }

    /// For another thread, when the workload does not return: the iterations that have ended, if measuring has begun.
    public Optional<Results> resultsSoFar() {
        return Optional.ofNullable(progress).map(began -> results(began, false));
    }

    private Results results(Progress began, boolean onOwner) {
        Moment end = Moment.now(probe);
        var analysis = new Analysis(probe, scale, began.log.soFar(), began.start, end);
        Report report = analysis.report(
                notes,
                () -> onOwner
                        ? harness.idleShare(analysis.medianTicks(), analysis.thresholdTicks(), scale)
                        : OptionalDouble.empty());
        return new Results(report, analysis.slow(), began.log, probe.counters().names(), scale);
    }

    private void discardLog() {
        Progress last = progress;
        progress = null;
        if (last != null) {
            last.log.close();
        }
    }

    /// Ends the validity of its [Results], though not of their reports.
    @Override
    public void close() {
        if (owner.release()) {
            discardLog();
            harness.close();
            probe.close();
        }
    }
}

package dev.cyclescope.tracing;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.bts.BtsDecoder;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.threads.Parallel;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.process.Programs;
import dev.cyclescope.pt.PtDecoder;
import dev.cyclescope.sampling.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/// Records every branch into a perf.data file until it is closed.
///
/// ```java
/// try (var tracer = Tracer.start(Path.of("sort.data"))) {
///     Arrays.sort(keys);
/// }
/// ```
/// A process cannot step itself, so tracing this JVM takes Intel PT or BTS. Any thread may use a tracer.
public final class Tracer implements AutoCloseable {
    private final Recording recording;
    private final List<String> passedOver = new ArrayList<>();
    private final Optional<TracedCommand> command;

    Tracer(Kernel kernel, TraceOptions options, Target target, Path file) {
        if (!target.command().isEmpty()) {
            Programs.requireRunnable(target.command());
        }
        recording = choose(new Recording.Request(kernel, options, target, file));
        Thread.ofPlatform().daemon().name("cyclescope-trace").start(recording::run);
        command = Parallel.join(recording.started);
        recording.resume();
    }

    private Recording choose(Recording.Request request) {
        if (request.target().wholeCpus() || !request.target().cpus().isEmpty()) {
            throw new CyclescopeException("a trace follows a command, processes or threads, and not CPUs");
        }
        for (TraceMechanism mechanism : request.options().candidates) {
            try {
                return Recording.of(mechanism, request);
            } catch (Unavailable obstacle) {
                passedOver.add("cannot trace with " + mechanism.title() + ": " + obstacle.getMessage());
            }
        }
        throw new CyclescopeException(String.join("\n", passedOver));
    }

    /// Traces the calling thread, with the cheapest mechanism that works.
    public static Tracer start(Path file) {
        return start(new TraceOptions(), Target.thisThread(), file);
    }

    /// Returns once tracing has begun. A file that exists is renamed to `NAME.old`.
    ///
    /// @throws CyclescopeException if no mechanism works, the file cannot be written, or the command cannot be run
    public static Tracer start(TraceOptions options, Target target, Path file) {
        return new Tracer(Kernel.real(), options, target, file);
    }

    /// Why no mechanism with these options could trace a command here; empty if one could.
    public static Optional<String> obstacle(TraceOptions options) {
        return obstacle(Kernel.real(), options);
    }

    static Optional<String> obstacle(Kernel kernel, TraceOptions options) {
        var request = new Recording.Request(kernel, options, Target.command(List.of("true")), Path.of(""));
        var reasons = new ArrayList<String>();
        for (TraceMechanism mechanism : options.candidates) {
            try {
                Recording.of(mechanism, request);
                return Optional.empty();
            } catch (Unavailable obstacle) {
                reasons.add(String.valueOf(obstacle.getMessage()));
            }
        }
        return Optional.of(String.join("; ", reasons));
    }

    /// The decoder for a recording, whichever mechanism made it.
    public static Trace decode(PerfData recording) {
        return PtDecoder.holdsTrace(recording) ? PtDecoder.of(recording) : BtsDecoder.of(recording);
    }

    public TraceMechanism mechanism() {
        return recording.mechanism;
    }

    /// Why each cheaper mechanism is not in use.
    public List<String> passedOver() {
        return List.copyOf(passedOver);
    }

    public Optional<TracedCommand> command() {
        return command;
    }

    /// Adds what the buffers hold now to the file, and goes on tracing.
    ///
    /// @throws IllegalStateException unless the options asked for [TraceOptions#snapshot]
    public void snapshot() {
        if (!recording.options.snapshot) {
            throw new IllegalStateException("this tracer saves everything, so it has no snapshots");
        }
        recording.snapshot();
    }

    /// Completes when the file is finished, as when stepping has nothing left to follow, or fails if that cannot be.
    public CompletableFuture<TraceSummary> onEnd() {
        return recording.finished.copy();
    }

    /// Lets the target go, and finishes the file. It may be called again, with the same result.
    ///
    /// @throws CyclescopeException if writing failed; the file then holds the trace up to that point
    public TraceSummary stop() {
        recording.requestStop();
        return Parallel.join(recording.finished);
    }

    @Override
    public void close() {
        stop();
    }
}

package dev.cyclescope.sampling;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.threads.Parallel;
import dev.cyclescope.process.Child;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/// Samples into a perf.data file until it is closed.
///
/// ```java
/// try (var sampler = Sampler.start(Path.of("sort.data"))) {
///     Arrays.sort(keys);
/// }
/// ```
/// Java callers are whole only if the JVM runs with `-XX:+PreserveFramePointer`. Any thread may stop a sampler.
public final class Sampler implements AutoCloseable {
    private final Recorder recorder;
    private final Optional<Child> command;

    Sampler(Recorder recorder) {
        this.recorder = recorder;
        Thread.ofPlatform().daemon().name("cyclescope-record").start(recorder::run);
        this.command = Parallel.join(recorder.started);
    }

    /// Samples this JVM, with call chains.
    public static Sampler start(Path file) {
        return start(new SamplingOptions().callGraph(SamplingOptions.CallGraph.FP), Target.thisProcess(), file);
    }

    /// Returns once sampling has begun. A file that exists is renamed to `NAME.old`.
    ///
    /// @throws dev.cyclescope.CyclescopeException if an event is refused, the file cannot be written, or the
    /// command cannot be run
    public static Sampler start(SamplingOptions options, Target target, Path file) {
        return new Sampler(new Recorder(Kernel.real(), options, target, file));
    }

    /// The target's command. Stopping the sampler does not end it, nor the reverse.
    public Optional<Child> command() {
        return command;
    }

    /// Completes when the file is finished, or fails as soon as it cannot be written.
    public CompletableFuture<SamplingSummary> onEnd() {
        return recorder.finished.copy();
    }

    /// Finishes the file. It may be called again, with the same result.
    ///
    /// @throws dev.cyclescope.CyclescopeException if writing failed; the file then holds the records up to that
    /// point
    public SamplingSummary stop() {
        recorder.requestStop();
        return Parallel.join(recorder.finished);
    }

    @Override
    public void close() {
        stop();
    }
}

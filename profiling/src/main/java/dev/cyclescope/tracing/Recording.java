package dev.cyclescope.tracing;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.process.RunningProcess;
import dev.cyclescope.sampling.Target;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/// One trace, from starting its target to finishing its file. It runs on a thread of its own, which is not traced.
abstract sealed class Recording permits HardwareRecording, SteppedRecording {
    record Request(Kernel kernel, TraceOptions options, Target target, Path file) {
        /// With processes or threads, a command only says for how long.
        boolean tracesCommand() {
            return target.pids().isEmpty() && target.tids().isEmpty();
        }

        Set<Integer> processes() {
            var proc = new Proc(Kernel.real());
            var pids = new LinkedHashSet<Integer>();
            Stream.concat(target.pids().stream(), target.tids().stream())
                    .forEach(id -> pids.add(proc.status(id, "Tgid")));
            return pids;
        }

        /// As they are now.
        Set<Integer> threads() {
            var tids = new LinkedHashSet<Integer>();
            target.pids().forEach(pid -> tids.addAll(RunningProcess.of(pid).threads()));
            target.tids().forEach(tid -> tids.add(RunningProcess.ofThread(tid).id()));
            return tids;
        }
    }

    final CompletableFuture<Optional<TracedCommand>> started = new CompletableFuture<>();
    final CompletableFuture<TraceSummary> finished = new CompletableFuture<>();
    final CompletableFuture<Void> stopRequest = new CompletableFuture<>();
    final Set<String> notes = Collections.synchronizedSet(new LinkedHashSet<>());
    final Proc proc = new Proc(Kernel.real());
    final TraceMechanism mechanism;
    final Request request;
    final TraceOptions options;

    Recording(TraceMechanism mechanism, Request request) {
        this.mechanism = mechanism;
        this.request = request;
        options = request.options;
    }

    /// @throws Unavailable if that mechanism cannot serve the request
    static Recording of(TraceMechanism mechanism, Request request) {
        return mechanism == TraceMechanism.STEP
                ? new SteppedRecording(request)
                : new HardwareRecording(request, TraceEvent.of(mechanism, request));
    }

    final void run() {
        try {
            finished.complete(record());
        } catch (RuntimeException | Error failure) {
            started.completeExceptionally(failure);
            finished.completeExceptionally(failure);
        }
    }

    /// Completes [#started] on the way.
    abstract TraceSummary record();

    /// The last step of starting, on the caller's thread, so that a trace of that thread holds little of ours.
    void resume() {}

    void snapshot() {}

    void requestStop() {
        stopRequest.complete(null);
    }
}

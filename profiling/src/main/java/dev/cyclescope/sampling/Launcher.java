package dev.cyclescope.sampling;

import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.internal.threads.Parallel;
import dev.cyclescope.process.Child;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/// A thread that starts the command and nothing else, so that no other process inherits the events opened on it.
final class Launcher implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("cyclescope-launch").factory());

    /// Asking starts the thread, before its creator has a time slice that the command would inherit.
    final int tid = Parallel.join(CompletableFuture.supplyAsync(Proc::ownTid, thread));

    Child start(List<String> command, Map<String, String> variables) {
        return Parallel.join(CompletableFuture.supplyAsync(() -> Child.start(command, variables), thread));
    }

    @Override
    public void close() {
        thread.close();
    }
}

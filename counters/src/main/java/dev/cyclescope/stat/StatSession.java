package dev.cyclescope.stat;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.stat.Snapshot;
import dev.cyclescope.internal.stat.Tally;
import dev.cyclescope.internal.threads.Parallel;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.RunningProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/// Counting in progress. Any thread may use it.
public final class StatSession implements AutoCloseable {
    private final Tally tally;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final List<CompletableFuture<Void>> watches = new ArrayList<>();
    private final @Nullable Child child;
    private @Nullable Snapshot last;
    private @Nullable Snapshot previous;
    private boolean closed;

    StatSession(Tally tally, Target target, List<String> command) {
        this.tally = tally;
        if (command.isEmpty()) {
            tally.open();
            try {
                tally.enable();
            } catch (RuntimeException failure) {
                tally.close();
                throw failure;
            }
            child = null;
            if (target instanceof Target.Running(List<RunningProcess> processes)) {
                processes.forEach(process -> watches.add(process.onExit()));
                var _ = CompletableFuture.allOf(watches.toArray(CompletableFuture<?>[]::new))
                        .thenRun(this::stop);
            }
        } else {
            var started = new CompletableFuture<Child>();
            // A command inherits its counters from the thread that starts it, which must therefore start nothing
            // else.
            Thread.ofPlatform().daemon().name("cyclescope-stat").start(() -> run(command, started));
            child = Parallel.join(started);
        }
    }

    private void run(List<String> command, CompletableFuture<Child> started) {
        try {
            tally.open();
            Child running = Child.start(command, tally::enable);
            started.complete(running);
            running.waitFor();
            end(running);
        } catch (RuntimeException | Error failure) {
            Throwable worst = failure;
            try {
                synchronized (this) {
                    tally.close();
                }
            } catch (CyclescopeException notPutBack) {
                worst = notPutBack;
            }
            started.completeExceptionally(worst);
            ended.completeExceptionally(worst);
        }
    }

    /// The command, if one was started.
    public Optional<Child> child() {
        return Optional.ofNullable(child);
    }

    public void awaitEnd() {
        Parallel.join(ended);
    }

    /// Returns whether counting has ended.
    public boolean awaitEnd(Duration patience) {
        try {
            ended.get(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException _) {
            // A failure is thrown below.
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            stop();
        }
        boolean done = ended.isDone();
        if (done) {
            awaitEnd();
        }
        return done;
    }

    /// Ends the counting, and keeps the counts. A command runs on.
    public void stop() {
        end(null);
    }

    private synchronized void end(@Nullable Child finished) {
        try {
            if (last == null && !closed) {
                tally.disable();
                last = tally.read(finished);
            }
            ended.complete(null);
        } catch (CyclescopeException failure) {
            ended.completeExceptionally(failure);
        }
    }

    /// The time since counting began.
    public synchronized Duration elapsed() {
        return Duration.ofNanos(last == null ? tally.elapsedNanos() : last.nanos());
    }

    /// Everything counted so far.
    public synchronized StatResult total() {
        return tally.between(null, now());
    }

    /// What was counted since the last call, or since the start.
    public synchronized StatResult interval() {
        Snapshot now = now();
        StatResult result = tally.between(previous == null ? tally.zero() : previous, now);
        previous = now;
        return result;
    }

    private Snapshot now() {
        if (closed) {
            throw new IllegalStateException("StatSession is closed");
        }
        return last == null ? tally.read(null) : last;
    }

    /// A command that has not ended runs on.
    @Override
    public synchronized void close() {
        closed = true;
        watches.forEach(watch -> watch.cancel(false));
        ended.complete(null);
        tally.close();
    }
}

package dev.cyclescope.jmh;

import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Runs the benchmark as JMH's own executor does. It is the one place where a profiler meets the benchmark's threads.
/// Only JMH makes one.
public final class CountingExecutor extends ThreadPoolExecutor {
    private static volatile @Nullable Iteration next;

    public CountingExecutor(int threads, String benchmark) {
        super(threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), workers(benchmark));
    }

    private static ThreadFactory workers(String benchmark) {
        ThreadFactory named =
                Thread.ofPlatform().daemon().name(benchmark + "-jmh-worker-", 1).factory();
        return work -> named.newThread(() -> {
            try {
                work.run();
            } finally {
                ThreadControl.closeCounters();
            }
        });
    }

    static void announce(Iteration iteration) {
        next = iteration;
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
        Iteration iteration = next;
        if (iteration != null) {
            iteration.adopt(task);
        }
        return super.newTaskFor(task);
    }
}

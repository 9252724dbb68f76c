package dev.cyclescope.internal.threads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Work on parts, a thread for each.
public final class Parallel {
    private Parallel() {}

    /// The caller takes the first part. All have ended when this returns or throws, so what they read may be closed.
    public static <T, R> List<R> map(List<T> parts, Function<T, R> work) {
        var tasks = new ArrayList<CompletableFuture<R>>();
        for (T part : parts.subList(1, parts.size())) {
            tasks.add(CompletableFuture.supplyAsync(() -> work.apply(part), task -> new Thread(task).start()));
        }
        tasks.addFirst(CompletableFuture.supplyAsync(() -> work.apply(parts.getFirst()), Runnable::run));
        join(CompletableFuture.allOf(tasks.toArray(CompletableFuture<?>[]::new)).thenApply(_ -> true));
        return tasks.stream().map(CompletableFuture::join).toList();
    }

    /// Waits for another thread's result, and throws what that thread threw.
    public static <R extends @Nullable Object> R join(CompletableFuture<R> result) {
        try {
            return result.join();
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof Error error) {
                throw error;
            }
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }
}

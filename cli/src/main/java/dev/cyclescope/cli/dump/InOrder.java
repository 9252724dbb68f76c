package dev.cyclescope.cli.dump;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/// Lets several threads format the parts of one output, which appear in their order.
final class InOrder<T> {
    private static final int MOST_THREADS = 6;
    private static final int MOST_HELD_BYTES = 8 << 20;

    private final List<T> parts;
    private final OutputStream out;
    private final AtomicInteger taken = new AtomicInteger();
    /// Each completes when the parts before that one have been written, or fails as one of them did.
    private final List<CompletableFuture<Void>> turns = new ArrayList<>();

    InOrder(List<T> parts, OutputStream out) {
        this.parts = parts;
        this.out = out;
        turns.add(CompletableFuture.completedFuture(null));
        parts.forEach(_ -> turns.add(new CompletableFuture<>()));
    }

    /// Returns, or throws what the earliest part that failed threw, once all threads have ended.
    ///
    /// @param printers makes a thread's printer, given the stream for it
    void print(Function<OutputStream, Consumer<T>> printers) {
        int threads = Math.min(
                Math.min(MOST_THREADS, parts.size()), Runtime.getRuntime().availableProcessors());
        var others = new ArrayList<CompletableFuture<Void>>();
        while (others.size() < threads - 1) {
            others.add(CompletableFuture.runAsync(() -> new Worker().run(printers), task -> new Thread(task).start()));
        }
        new Worker().run(printers);
        others.forEach(CompletableFuture::join);
        turns.forEach(InOrder::await);
    }

    private static void await(CompletableFuture<Void> turn) {
        try {
            turn.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    /// Holds a part's output until its turn.
    private final class Worker extends ByteArrayOutputStream {
        private int part;

        void run(Function<OutputStream, Consumer<T>> printers) {
            Consumer<T> printer = printers.apply(this);
            while ((part = taken.getAndIncrement()) < parts.size()) {
                try {
                    printer.accept(parts.get(part));
                    pass(buf, 0, 0);
                    turns.get(part + 1).complete(null);
                } catch (RuntimeException | Error failure) {
                    turns.get(part + 1).completeExceptionally(failure);
                    return;
                }
            }
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            if (turns.get(part).isDone() || count > MOST_HELD_BYTES) {
                pass(bytes, offset, length);
            } else {
                super.write(bytes, offset, length);
            }
        }

        private void pass(byte[] bytes, int offset, int length) {
            await(turns.get(part));
            try {
                writeTo(out);
                reset();
                out.write(bytes, offset, length);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}

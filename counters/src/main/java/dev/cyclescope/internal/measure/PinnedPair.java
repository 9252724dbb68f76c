package dev.cyclescope.internal.measure;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Count;
import dev.cyclescope.counters.Counters;
import dev.cyclescope.counters.Reading;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Two threads, each on a CPU of its own and with its own counters, which run code side by side for short windows.
public final class PinnedPair implements AutoCloseable {
    private static final long LEAD_IN_NANOS = 1_000_000;
    private static final long WINDOW_NANOS = 20_000_000;

    /// What one thread did in one window.
    public record Sample(long calls, Reading reading) {
        public double nanosPerCall() {
            return (double) reading.nanos() / (double) calls;
        }

        /// NaN if the event was off the hardware.
        public double count(String event) {
            return reading.count(event) instanceof Count.Missing ? Double.NaN : (double) reading.value(event);
        }
    }

    private record Side(ExecutorService thread, Counters counters) {}

    /// Each thread runs from before the first begins to count until the last has finished, so all that is counted
    /// overlaps.
    private static final class Window {
        static final int LEADING_IN = 0;
        static final int COUNTING = 1;
        static final int RUNNING_OUT = 2;
        static final int OVER = 3;
        static final int MIDDLE = 32;

        final CountDownLatch started;
        final CountDownLatch counting;
        final AtomicInteger unfinished;

        /// In the middle of an array, so that it shares no cache line with what a workload writes.
        final AtomicIntegerArray phase = new AtomicIntegerArray(2 * MIDDLE);

        Window(int threads) {
            started = new CountDownLatch(threads);
            counting = new CountDownLatch(threads);
            unfinished = new AtomicInteger(threads);
        }

        void advance(int next) {
            phase.accumulateAndGet(MIDDLE, next, Math::max);
        }

        Sample run(Runnable work, Counters counters) {
            try {
                started.countDown();
                repeat(work, phase, LEADING_IN);
                counting.countDown();
                counters.start();
                long calls = repeat(work, phase, COUNTING);
                counters.stop();
                if (unfinished.decrementAndGet() > 0) {
                    repeat(work, phase, RUNNING_OUT);
                }
                return new Sample(calls, counters.reading());
            } finally {
                // After a failure too, so that nobody waits for this thread.
                advance(OVER);
                counting.countDown();
            }
        }

        private static long repeat(Runnable work, AtomicIntegerArray phase, int during) {
            long calls = 0;
            do {
                work.run();
                calls++;
            } while (phase.get(MIDDLE) <= during);
            return calls;
        }
    }

    private final List<Side> sides = new ArrayList<>();

    /// @param open is run on each thread, once that is on its CPU
    public PinnedPair(Kernel kernel, List<Integer> cpus, Supplier<Counters> open) {
        for (int cpu : cpus) {
            ExecutorService thread = Executors.newSingleThreadExecutor(
                    Thread.ofPlatform().daemon().name("cyclescope-cpu" + cpu).factory());
            try {
                sides.add(new Side(thread, join(thread.submit(() -> {
                    Affinity.pin(kernel, cpu);
                    return open.get();
                }))));
            } catch (RuntimeException failure) {
                thread.shutdown();
                close();
                throw failure;
            }
        }
    }

    public List<Counters> counters() {
        return sides.stream().map(Side::counters).toList();
    }

    /// Runs one window. A thread with no work sleeps, and gives no sample. Whatever the work throws passes through.
    public List<Optional<Sample>> run(@Nullable Runnable first, @Nullable Runnable second) {
        List<Optional<Runnable>> work = List.of(Optional.ofNullable(first), Optional.ofNullable(second));
        var window = new Window((int) work.stream().filter(Optional::isPresent).count());
        List<Optional<Future<Sample>>> samples = IntStream.range(0, work.size())
                .mapToObj(i -> work.get(i)
                        .map(body -> sides.get(i).thread.submit(() -> window.run(body, sides.get(i).counters))))
                .toList();
        try {
            window.started.await();
            TimeUnit.NANOSECONDS.sleep(LEAD_IN_NANOS);
            window.advance(Window.COUNTING);
            window.counting.await();
            TimeUnit.NANOSECONDS.sleep(WINDOW_NANOS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } finally {
            window.advance(Window.RUNNING_OUT);
        }
        return samples.stream().map(sample -> sample.map(PinnedPair::join)).toList();
    }

    private static <T> T join(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException wrapped) {
            if (wrapped.getCause() instanceof Error error) {
                throw error;
            }
            throw wrapped.getCause() instanceof RuntimeException cause
                    ? cause
                    : new IllegalStateException(wrapped.getCause());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CyclescopeException("the measurement was interrupted");
        }
    }

    @Override
    public void close() {
        for (Side side : sides) {
            side.thread.execute(side.counters::close);
            side.thread.close();
        }
        sides.clear();
    }
}

package dev.cyclescope.measure;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.measure.Spinner;
import dev.cyclescope.internal.threads.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;

/// Spins on some CPUs, and records each time that one is taken away, with the cause. It needs no privilege.
///
/// ```java
/// try (var jitter = Jitter.start("2-3", Duration.ofSeconds(10), Duration.ofNanos(1000))) {
///     for (CpuJitter cpu : jitter.await()) {
///         System.out.println(cpu.cpu() + " lost " + cpu.lostNanos() + " ns in " + cpu.stalls().size() + " stalls");
///     }
/// }
/// ```
///
/// Any thread may use it.
public final class Jitter implements AutoCloseable {
    /// A few laps. Below this, the clock's own unevenness would count as stalls.
    public static final Duration LEAST_THRESHOLD = Duration.ofNanos(100);

    private static final Duration LONGEST = Duration.ofDays(365);

    private final List<Thread> threads = new ArrayList<>();
    private final List<CompletableFuture<CpuJitter>> results = new ArrayList<>();
    private final CompletableFuture<Void> closing = new CompletableFuture<>();
    private final Phaser together;
    private volatile boolean stopped;

    private Jitter(int cpus) {
        together = new Phaser(cpus);
    }

    /// @param cpus a list such as `0-3,8`; empty for all that this thread may run on
    /// @param threshold anything longer is a stall
    /// @throws CyclescopeException if `cpus` is no such list, or a duration is out of range
    public static Jitter start(String cpus, Duration duration, Duration threshold) {
        if (threshold.compareTo(LEAST_THRESHOLD) < 0 || threshold.compareTo(LONGEST) > 0) {
            throw new CyclescopeException("the threshold must be from 100 ns to a year");
        }
        if (!duration.isPositive() || duration.compareTo(LONGEST) > 0) {
            throw new CyclescopeException("the duration must be more than zero, and at most a year");
        }
        BitSet chosen = cpus.isBlank() ? Affinity.current() : CpuList.parse(cpus);
        chosen.stream().forEach(cpu -> Affinity.requireOnline(Kernel.real(), cpu));
        var jitter = new Jitter(chosen.cardinality());
        chosen.stream().forEach(cpu -> {
            var result = new CompletableFuture<CpuJitter>();
            jitter.results.add(result);
            jitter.threads.add(Thread.ofPlatform()
                    .daemon()
                    .name("cyclescope-jitter-" + cpu)
                    .start(() -> jitter.spin(cpu, duration, threshold, result)));
        });
        return jitter;
    }

    /// The CPUs start and end together, since one's preparation or analysis would stall the others.
    private void spin(int cpu, Duration duration, Duration threshold, CompletableFuture<CpuJitter> result) {
        try (var spinner = new Spinner(Kernel.real(), cpu, () -> stopped)) {
            together.arriveAndAwaitAdvance();
            spinner.spin(duration, threshold);
            together.arriveAndAwaitAdvance();
            result.complete(spinner.analyse());
            closing.join();
        } catch (RuntimeException | Error failure) {
            stop();
            together.forceTermination();
            result.completeExceptionally(failure);
        }
    }

    /// Ends the spinning early, and keeps what was recorded.
    public void stop() {
        stopped = true;
    }

    /// Waits for the end, and returns each CPU's result.
    ///
    /// @throws CyclescopeException if a CPU is outside this process's cpuset
    public List<CpuJitter> await() {
        return results.stream().map(Parallel::join).toList();
    }

    /// Stops it, and ends the validity of each [CpuJitter#stalls].
    @Override
    public void close() {
        stop();
        closing.complete(null);
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}

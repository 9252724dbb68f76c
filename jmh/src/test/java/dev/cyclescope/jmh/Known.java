package dev.cyclescope.jmh;

import dev.cyclescope.internal.cpu.KnownLoop;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.Pages;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/// Benchmarks whose counts are known, among fixtures and threads that must not be counted.
@Fork(1)
@State(Scope.Thread)
public class Known {
    private static final int FIXTURE_PAGES = 5_000;

    private final KnownLoop loop = new KnownLoop(Kernel.real());

    /// One page at a time, so that none is a huge page.
    private static void fault(int pages) {
        for (int page = 0; page < pages; page++) {
            long address = Pages.untouched(1);
            Memory.putLong(address, 1);
            Pages.free(address, 1);
        }
    }

    @State(Scope.Thread)
    public static class Noise {
        @Setup(Level.Iteration)
        public void before() {
            fault(FIXTURE_PAGES);
            Thread.ofPlatform().daemon().start(() -> fault(FIXTURE_PAGES));
        }

        @TearDown(Level.Iteration)
        public void after() {
            fault(FIXTURE_PAGES);
        }
    }

    @Benchmark
    public void threeFaults(Noise noise) {
        fault(3);
    }

    @Benchmark
    public void manyFaults() {
        fault(5000);
    }

    @Benchmark
    public void loop() {
        loop.run(1_000_000);
    }

    @Benchmark
    public void fails() {
        if (Thread.currentThread().getName().endsWith("-1")) {
            throw new IllegalStateException("planted");
        }
    }
}

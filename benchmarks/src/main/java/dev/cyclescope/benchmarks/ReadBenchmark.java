package dev.cyclescope.benchmarks;

import dev.cyclescope.counters.Counters;
import dev.cyclescope.counters.CountersOn;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.measure.Measurement;
import dev.cyclescope.measure.Options;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;

/// What a read of the counters and an iteration's boundary cost, beside C.
public final class ReadBenchmark {
    private static final int CALLS = 2_000_000;
    private static final int ROUNDS = 15;

    /// The group read is the loop that `perf_event.h` documents, with RDTSC for RDPMC where there is no PMU.
    private static final String C = """
            #include <linux/perf_event.h>
            #include <stdint.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <sys/mman.h>
            #include <sys/syscall.h>
            #include <time.h>
            #include <unistd.h>
            #include <x86intrin.h>

            enum { EVENTS = 3 };
            static volatile struct perf_event_mmap_page *pages[EVENTS];
            static volatile uint64_t ticks, counts[EVENTS];

            static int open_event(int type, int config, int leader) {
                struct perf_event_attr attr = {.type = type, .size = sizeof attr, .config = config,
                                               .read_format = PERF_FORMAT_GROUP, .exclude_kernel = 1, .exclude_hv = 1};
                int fd = syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
                if (fd < 0) perror("perf_event_open"), exit(1);
                return fd;
            }

            static inline __attribute__((always_inline)) void read_group(int real) {
                _mm_lfence();
                ticks = __rdtsc();
                for (int i = 0; i < EVENTS; i++) {
                    volatile struct perf_event_mmap_page *page = pages[i];
                    uint32_t lock;
                    do {
                        lock = page->lock;
                        uint32_t index = page->index, unused = 64 - page->pmc_width;
                        uint64_t raw = !index ? 0 : real ? __rdpmc(index - 1) : __rdtsc();
                        counts[i] = page->offset + ((int64_t)(raw << unused) >> unused);
                    } while (page->lock != lock);
                }
                _mm_lfence();
            }

            static double now(void) {
                struct timespec time;
                clock_gettime(CLOCK_MONOTONIC, &time);
                return time.tv_sec * 1e9 + time.tv_nsec;
            }

            int main(int argc, char **argv) {
                int software = !strcmp(argv[argc - 1], "read"), real = !strcmp(argv[argc - 1], "rdpmc");
                int calls = software ? 200000 : 2000000, leader = -1;
                for (int i = 0; i < EVENTS; i++) {
                    int fd = software ? open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS + i, leader)
                           : real ? open_event(PERF_TYPE_HARDWARE, i == 2 ? PERF_COUNT_HW_BRANCH_MISSES : i, leader) : -1;
                    if (i == 0) leader = fd;
                    pages[i] = real ? mmap(0, 4096, PROT_READ, MAP_SHARED, fd, 0) : calloc(1, 4096);
                    if (!real) pages[i]->index = i + 1, pages[i]->pmc_width = 48;
                }
                uint64_t values[1 + EVENTS];
                double start = now();
                if (software) for (int i = 0; i < calls; i++) ticks = read(leader, values, sizeof values);
                else if (real) for (int i = 0; i < calls; i++) read_group(1);
                else for (int i = 0; i < calls; i++) read_group(0);
                printf("%f\\n", (now() - start) / calls);
            }
            """;

    private ReadBenchmark() {}

    public static void main(String[] arguments) {
        Path c = Gcc.HOST.program(C);
        groupRead(c);
        boundary(c);
    }

    private static DoubleSupplier inC(Path program, String mode) {
        return () -> Double.parseDouble(Outcome.of(program, mode).output());
    }

    /// `loop` makes [#CALLS] of whatever is timed.
    private static DoubleSupplier each(Runnable loop) {
        return () -> {
            long start = System.nanoTime();
            loop.run();
            return (double) (System.nanoTime() - start) / CALLS;
        };
    }

    private static void groupRead(Path c) {
        boolean real = !Pmu.cores(Kernel.real()).isEmpty();
        Kernel kernel = real ? Kernel.real() : new FakeKernel().pmu("cpu", 4);
        System.out.println(
                "A fenced read of the clock and three counters" + (real ? "" : ", RDTSC standing in for RDPMC"));
        try (Counters counters = CountersOn.open(kernel, "cycles:u", "instructions:u", "branch-misses:u")) {
            Map<String, Double> nanos = new SideBySide()
                    .add("C, inlined", inC(c, real ? "rdpmc" : "rdtsc"))
                    .add("Counters: half of start() and stop()", each(() -> {
                        for (int i = 0; i < CALLS / 2; i++) {
                            counters.start();
                            counters.stop();
                        }
                    }))
                    .add("Counters: the same, with every count() taken", each(() -> {
                        for (int i = 0; i < CALLS / 2; i++) {
                            counters.start();
                            counters.stop();
                            counters.count(0);
                            counters.count(1);
                            counters.count(2);
                        }
                    }))
                    .run(3, ROUNDS, "ns");
            List<Double> figures = List.copyOf(nanos.values());
            System.out.printf(Locale.ROOT, "A read costs %.1f ns more than in C.%n%n", figures.get(1) - figures.get(0));
        }
    }

    private static void boundary(Path c) {
        System.out.println("An iteration's boundary, with no hardware counters");
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (var measurement = Measurement.open(Options.DEFAULT.withEvents().withJit())) {
            DoubleSupplier chained = each(() -> {
                measurement.begin();
                for (int i = 0; i < CALLS; i++) {
                    measurement.next(i);
                }
            });
            DoubleSupplier paired = each(() -> {
                for (int i = 0; i < CALLS / 2; i++) {
                    measurement.begin();
                    measurement.end(i);
                }
            });
            List<Double> nanos = List.copyOf(new SideBySide()
                    .add("C: read() of three software counters", inC(c, "read"))
                    .add("Measurement: next()", chained)
                    .add("Measurement: half of begin() and end()", paired)
                    .run(3, ROUNDS, "ns")
                    .values());
            long before = threads.getCurrentThreadAllocatedBytes();
            double _ = chained.getAsDouble() + paired.getAsDouble();
            long allocated = threads.getCurrentThreadAllocatedBytes() - before;
            System.out.printf(
                    Locale.ROOT,
                    "next() is %.1f times cheaper than read(), and begin() or end() %.1f times; %d bytes allocated.%nNot watched: %s%n",
                    nanos.get(0) / nanos.get(1),
                    nanos.get(0) / nanos.get(2),
                    allocated,
                    measurement.snapshot().unwatched().keySet());
        }
    }
}

package dev.cyclescope.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.Pages;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MeasurementTest {
    private final Measurement measurement = Measurement.open(Options.DEFAULT.withEvents());

    @BeforeEach
    void startAnInterval() {
        measurement.snapshot();
    }

    @AfterAll
    void close() {
        measurement.close();
        assertThatThrownBy(measurement::begin).hasMessage("Measurement is closed");
        assertThatThrownBy(measurement::snapshot).hasMessage("Measurement is closed");
    }

    private void emptyIterations(int count) {
        for (int i = 0; i < count; i++) {
            measurement.begin();
            measurement.end();
        }
    }

    private static SlowIteration tagged(Report report, long tag) {
        return report.slowest().stream()
                .filter(slow -> slow.tag() == tag)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aSlowIterationHasItsTagItsTimeAndItsCause() {
        emptyIterations(100_000);
        Instant before = Instant.now();
        measurement.begin();
        LockSupport.parkNanos(50_000_000);
        measurement.end(42);
        emptyIterations(100_000);
        Report report = measurement.snapshot();
        SlowIteration slow = tagged(report, 42);
        assertThat(report.iterations()).isEqualTo(200_001);
        assertThat(slow.causes()).contains(Cause.BLOCKED);
        assertThat(slow.nanos())
                .isBetween(49_000_000L, report.nanos().orElseThrow().max());
        assertThat(slow.start()).isBetween(before.minusMillis(1), report.end().minusMillis(49));
        assertThat(report.unwatched()).containsKey(Cause.JIT);
    }

    @Test
    void chainedIterationsAreExplainedAndCalibratedToo() {
        measurement.begin();
        for (int i = 0; i < 300_000; i++) {
            if (i == 200_000) {
                LockSupport.parkNanos(20_000_000);
            }
            measurement.next(i);
        }
        Report report = measurement.snapshot();
        assertThat(report.iterations()).isEqualTo(300_000);
        assertThat(tagged(report, 200_000).causes()).contains(Cause.BLOCKED);
    }

    @Test
    void snapshotsFromAnotherThreadHoldEveryIterationOnce() {
        var done = new AtomicBoolean();
        var reports = CompletableFuture.supplyAsync(() -> {
            var taken = new ArrayList<Report>();
            while (!done.get()) {
                taken.add(measurement.snapshot());
            }
            taken.add(measurement.snapshot());
            return taken;
        });
        emptyIterations(5_000_000);
        done.set(true);
        List<Report> taken = reports.join();
        assertThat(taken.stream().mapToLong(Report::iterations).sum()).isEqualTo(5_000_000);
        assertThat(taken.get(1).start()).isEqualTo(taken.getFirst().end());
    }

    @Test
    void anIntervalWithNoIterationHasNoStatistics() {
        Report report = measurement.snapshot();
        assertThat(report.nanos()).isEmpty();
        assertThat(report.histogram()).isEmpty();
    }

    @Test
    void anIterationThatOverflowsTheRingSaysSoAndTheNextIsWhole() {
        int pages = 20_000;
        long pageBytes = Libc.pageBytes();
        long memory = Pages.untouched((pages + 1) * pageBytes);
        emptyIterations(1000);
        measurement.begin();
        for (int page = 0; page < pages; page++) {
            Memory.putLong(memory + page * pageBytes, 1);
        }
        measurement.end(1);
        measurement.begin();
        Memory.putLong(memory + pages * pageBytes, 1);
        measurement.end(2);
        Pages.free(memory, (pages + 1) * pageBytes);
        Report report = measurement.snapshot();
        assertThat(tagged(report, 1).recordsLost()).isTrue();
        assertThat(tagged(report, 1).evidence().get(Cause.PAGE_FAULT)).startsWith("at least");
        assertThat(tagged(report, 2).recordsLost()).isFalse();
        assertThat(tagged(report, 2).causes()).contains(Cause.PAGE_FAULT);
        assertThat(report.notes()).anyMatch(note -> note.contains("overflowed in 1 "));
    }

    @Test
    void iterationsAllocateNothing() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 5; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            emptyIterations(1_000_000);
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(least).isZero();
    }

    @Test
    void anotherThreadMayNotBeginAnIteration() {
        assertThatThrownBy(() -> CompletableFuture.runAsync(measurement::begin, task -> new Thread(task).start())
                        .join())
                .hasCauseInstanceOf(WrongThreadException.class);
    }
}

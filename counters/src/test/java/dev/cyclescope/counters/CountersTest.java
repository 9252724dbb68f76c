package dev.cyclescope.counters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.Pages;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Against the running kernel, with the software events that every machine has.
class CountersTest {
    @Test
    void countsThePagesThatARegionTouches() {
        long pageBytes = Libc.pageBytes();
        long memory = Pages.untouched(100 * pageBytes);
        try (var counters = Counters.open("Page-Faults, task-clock")) {
            counters.start();
            for (int page = 0; page < 100; page++) {
                Memory.putLong(memory + page * pageBytes, 1);
            }
            counters.stop();
            assertThat(counters.reader()).isEqualTo(Reader.SYSCALL);
            assertThat(counters.reading().value("page-faults")).isBetween(100L, 103L);
            assertThat(counters.reading().count("task-clock")).isInstanceOf(Count.Counted.class);
        } finally {
            Pages.free(memory, 100 * pageBytes);
        }
    }

    @ParameterizedTest
    @EnumSource
    void timeAgreesWithTheSystemClock(Ordering ordering) {
        try (var counters = Counters.open(ordering)) {
            long before = System.nanoTime();
            counters.start();
            long started = System.nanoTime();
            LockSupport.parkNanos(20_000_000);
            long inner = System.nanoTime() - started;
            counters.stop();
            long outer = System.nanoTime() - before;
            assertThat(counters.reader()).isEqualTo(Reader.NONE);
            assertThat(counters.nanos()).isBetween(inner - 100_000, outer + 100_000);
            assertThat(counters.overhead().nanos()).isPositive();
        }
    }

    @Test
    void contextSwitchesAreCountedWithTheKernelExcluded() {
        try (var counters = Counters.open("context-switches:u")) {
            Reading reading = counters.measure(() -> {
                for (int i = 0; i < 5; i++) {
                    LockSupport.parkNanos(1_000_000);
                }
            });
            assertThat(reading.value("context-switches:u")).isGreaterThanOrEqualTo(4);
        }
    }

    @Test
    void readingAllocatesNothing() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (var counters = Counters.open("page-faults")) {
            long least = Long.MAX_VALUE;
            for (int round = 0; round < 5; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 20_000; i++) {
                    counters.start();
                    counters.stop();
                    counters.count(0);
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least).isZero();
        }
    }

    @Test
    void anotherThreadIsRefused() {
        try (var counters = Counters.open()) {
            for (Runnable use : List.<Runnable>of(counters::start, counters::stop, counters::nanos, counters::close)) {
                assertThatThrownBy(() -> CompletableFuture.runAsync(use, task -> new Thread(task).start())
                                .join())
                        .hasCauseInstanceOf(WrongThreadException.class);
            }
        }
    }

    @Test
    void aVirtualThreadIsRefused() {
        assertThatThrownBy(() -> CompletableFuture.runAsync(Counters::open, Thread::startVirtualThread)
                        .join())
                .hasMessageContaining("virtual thread");
    }

    @Test
    void useAfterCloseIsRefused() {
        var counters = Counters.open("page-faults");
        counters.close();
        counters.close();
        assertThatThrownBy(counters::start).hasMessage("Counters is closed");
    }

    @Test
    void aBodyThatClosesItsCountersGetsAnExceptionAndNoCrash() {
        var counters = Counters.open("page-faults");
        assertThatThrownBy(() -> counters.measure(counters::close)).hasMessage("Counters is closed");
    }

    @Test
    void thereIsNoResultWithoutAWholeRegion() {
        try (var counters = Counters.open()) {
            assertThatThrownBy(counters::nanos).hasMessageContaining("no result");
            assertThatThrownBy(counters::stop).hasMessageContaining("had not been started");
        }
    }

    @Test
    void aMisspeltEventGetsASuggestion() {
        assertThatThrownBy(() -> Counters.open("instrucitons")).hasMessageContaining("did you mean instructions");
    }
}

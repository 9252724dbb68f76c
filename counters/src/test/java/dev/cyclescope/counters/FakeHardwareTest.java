package dev.cyclescope.counters;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.UserPage;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Presented;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The generated x86-64 code against hand-built pages, with RDTSC standing in for RDPMC.
@org.junit.jupiter.api.condition.EnabledOnOs(architectures = "amd64")
class FakeHardwareTest {
    /// Far more than the TSC rises in a test, and far less than a counter's range.
    private static final long BIG = 1L << 44;

    private final FakeKernel kernel = new FakeKernel();

    private Counters open(String... events) {
        return CountersOn.open(kernel, events);
    }

    /// With a width of 1, the stand-in's reading adds 0 or -1, so that the offsets decide the count.
    private void narrowCounters() {
        kernel.onOpen(event -> event.page.set(JAVA_SHORT, UserPage.PMC_WIDTH, (short) 1));
    }

    private void hybrid() {
        kernel.pmu("cpu_core", 4, "cpus", "0-7").pmu("cpu_atom", 10, "cpus", "8-15");
    }

    /// With the kernel left out they would open, and count 0.
    @Test
    void theSchedulersEventsAlwaysAskForTheKernel() {
        try (var _ = open("cpu-migrations:u", "cgroup-switches:u")) {
            assertThat(kernel.open()).hasSize(2).noneMatch(event -> event.attr.has(EventAttr.Flag.EXCLUDE_KERNEL));
        }
    }

    @Test
    void readsAGroupWithNoSystemCall() {
        kernel.pmu("cpu", 4);
        try (var counters = open("cycles", "instructions")) {
            int reads = kernel.open().getFirst().reads;
            Reading reading = counters.measure(() -> LockSupport.parkNanos(5_000_000));
            assertThat(counters.reader()).isEqualTo(Reader.USER);
            assertThat(kernel.open().getFirst().reads).isEqualTo(reads);
            assertThat((double) reading.value("instructions") * Clock.nanosPerTick())
                    .isCloseTo((double) reading.nanos(), withinPercentage(5));
        }
        assertThat(kernel.open()).isEmpty();
    }

    @Test
    void saysWhenASiblingSharesAnEventAndRefusesOneOfAPackage() {
        Presented.intel(kernel, "GenuineIntel-6-9E-A");
        try (var counters = open("cycles", "L2_RQSTS.ALL_PF")) {
            assertThat(counters.notes()).singleElement().asString().contains("siblings share L2_RQSTS.ALL_PF:");
        }
        kernel.file("/sys/devices/system/cpu/online", "0-1");
        try (var counters = open("L2_RQSTS.ALL_PF")) {
            assertThat(counters.notes()).isEmpty();
        }
        assertThatThrownBy(() -> CountersOn.open(Presented.skylakeServer(), "cas_count_read"))
                .hasMessageContaining("stat -a -e cas_count_read");
    }

    @Test
    void followsACounterThatTheKernelMoves() {
        kernel.pmu("cpu", 4);
        narrowCounters();
        try (var counters = open("cycles")) {
            Reading reading = counters.measure(() -> kernel.open().getFirst().publish(3, BIG));
            assertThat(reading.value("cycles")).isCloseTo(BIG, within(2L));
        }
    }

    @Test
    void anEventOffTheHardwareIsReadByTheKernelAndScaledOverTheRegion() {
        kernel.pmu("cpu", 4);
        narrowCounters();
        try (var counters = open("cycles")) {
            FakeKernel.Opened cycles = kernel.open().getFirst();
            cycles.count = 5_000;
            cycles.enabledNanos = 9_000;
            cycles.runningNanos = 1_000;
            cycles.publish(0, cycles.count);
            Reading reading = counters.measure(() -> {
                cycles.count += 100_000;
                cycles.enabledNanos += 4_000;
                cycles.runningNanos += 1_000;
            });
            assertThat(reading.count("cycles")).isInstanceOfSatisfying(Count.Scaled.class, scaled -> {
                assertThat(scaled.coverage()).isEqualTo(0.25);
                assertThat(scaled.value()).isCloseTo(400_000, within(1L));
            });
        }
    }

    @Test
    void anEventThatMissedTheWholeRegionIsMissingAndNotZero() {
        kernel.pmu("cpu", 4);
        try (var counters = open("cycles")) {
            FakeKernel.Opened cycles = kernel.open().getFirst();
            cycles.publish(0, 0);
            Reading reading = counters.measure(() -> cycles.enabledNanos += 4_000);
            assertThat(reading.count("cycles")).isInstanceOf(Count.Missing.class);
            assertThatThrownBy(() -> counters.count(0)).hasMessageContaining("off the hardware");
        }
    }

    @Test
    void aHybridCpuGetsAGroupForEachCoreTypeAndTheirCountsAreAddedUnscaled() {
        hybrid();
        narrowCounters();
        try (var counters = open("cycles", "instructions")) {
            List<FakeKernel.Opened> open = kernel.open();
            assertThat(open)
                    .extracting(event -> event.attr.get(EventAttr.Field.CONFIG))
                    .containsExactlyInAnyOrder(4L << 32, 4L << 32 | 1, 10L << 32, 10L << 32 | 1);
            List<FakeKernel.Opened> core = open.getFirst().group;
            List<FakeKernel.Opened> atom = open.getLast().group;
            runOn(core, atom, 0, 0, 0, 0);
            Reading reading = counters.measure(() -> runOn(atom, core, 300_000, 7_000, 700_000, 50_000));
            assertThat(reading.count("cycles")).isInstanceOf(Count.Counted.class);
            assertThat(reading.value("cycles")).isCloseTo(57_000, within(3L));
        }
    }

    private static void runOn(
            List<FakeKernel.Opened> on,
            List<FakeKernel.Opened> off,
            long onNanos,
            long onCount,
            long offNanos,
            long offCount) {
        for (int member = 0; member < on.size(); member++) {
            on.get(member).enabledNanos = onNanos + offNanos;
            on.get(member).runningNanos = onNanos;
            on.get(member).publish(member + 1, onCount);
            off.get(member).enabledNanos = onNanos + offNanos;
            off.get(member).runningNanos = offNanos;
            off.get(member).publish(0, offCount);
        }
    }

    @ParameterizedTest
    @CsvSource({"1,NMI watchdog", "0,count fewer events"})
    void aGroupThatNeverRunsIsRefusedWithTheLikelyCause(String watchdog, String cause) {
        kernel.pmu("cpu", 4).file("/proc/sys/kernel/nmi_watchdog", watchdog).onOpen(event -> {
            event.enabledNanos = 1_000_000_000;
            event.runningNanos = 0;
        });
        assertThatThrownBy(() -> open("cycles", "instructions")).hasMessageContaining(cause);
        assertThat(kernel.open()).isEmpty();
    }

    @Test
    void saysWhenTheKernelAllowsOnlyTheSystemCall() {
        kernel.pmu("cpu", 4).onOpen(event -> event.page.set(JAVA_LONG, UserPage.CAPABILITIES, 0));
        try (var counters = open("cycles")) {
            Reading reading = counters.measure(() -> kernel.open().getFirst().count += 1234);
            assertThat(reading.value("cycles")).isEqualTo(1234);
            assertThat(counters.reader()).isEqualTo(Reader.SYSCALL);
            assertThat(counters.notes()).anyMatch(note -> note.contains("RDPMC"));
        }
    }
}

package dev.cyclescope.stat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cyclescope.counters.Count;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.process.RunningProcess;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Presented;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Which events are opened where, and how their counts are added, on machines that the test describes.
class PresentedMachinesTest {
    private static final Target THIS_THREAD = new Target.Running(
            List.of(RunningProcess.ofThread((int) ProcessHandle.current().pid())));

    private final FakeKernel server = Presented.skylakeServer();
    private final FakeKernel hybrid = Presented.alderLake();

    private static long config(FakeKernel.Opened event) {
        return event.attr.get(EventAttr.Field.CONFIG);
    }

    private static boolean onAtom(FakeKernel.Opened event) {
        return event.attr.type() == Presented.ATOM_TYPE || config(event) >>> 32 == Presented.ATOM_TYPE;
    }

    private static List<String> opened(FakeKernel kernel, Stat stat) {
        try (StatSession _ = stat.start()) {
            assertThat(kernel.open()).allMatch(event -> event.enabled);
            return kernel.open().stream()
                    .map(event -> "%d:%x@%d".formatted(event.attr.type(), config(event), event.cpu))
                    .toList();
        } finally {
            assertThat(kernel.open()).isEmpty();
        }
    }

    private static Stat everywhere(FakeKernel kernel, String... events) {
        return Stat.of(kernel, events).on(Target.Cpus.ALL);
    }

    private static Section only(Stat stat) {
        return PresentedStat.total(stat).sections().getFirst();
    }

    private static Map<String, Count> counts(Stat stat, String event) {
        var counts = new LinkedHashMap<String, Count>();
        PresentedStat.total(stat)
                .sections()
                .forEach(section -> section.row(event).ifPresent(row -> counts.put(section.name(), row.count())));
        return counts;
    }

    private static Count counted(long value) {
        return new Count.Counted(value);
    }

    @Test
    void eachCoreTypeGetsItsOwnEncodingOnItsOwnCpus() {
        assertThat(opened(
                        hybrid,
                        everywhere(hybrid, "instructions,ITLB_MISSES.WALK_COMPLETED,IDQ.MS_UOPS")
                                .on(new Target.Cpus("3-4"))))
                .containsExactly("0:400000001@3", "0:a00000001@4", "4:e11@3", "10:e85@4", "4:2079@3");
        assertThatThrownBy(() ->
                        Stat.of(hybrid, "IDQ.MS_UOPS").on(new Target.Cpus("5")).start())
                .hasMessageContaining("choose among 0-3");
    }

    @Test
    void aGroupIsOpenedOnceForEachCoreTypeAndReadInOneCall() {
        hybrid.onOpen(event -> event.count = 5);
        try (StatSession session = Stat.of(hybrid, "{cycles,page-faults,instructions}")
                .on(THIS_THREAD)
                .start()) {
            assertThat(hybrid.open()).hasSize(6).allMatch(event -> event.group.size() == 3 && event.cpu == -1);
            assertThat(hybrid.open())
                    .filteredOn(event -> event.attr.type() == 0)
                    .allMatch(event -> onAtom(event) == onAtom(event.group.getFirst()));
            hybrid.open().forEach(event -> event.reads = 0);
            assertThat(session.total().value("page-faults")).isEqualTo(10);
            assertThat(hybrid.open()).extracting(event -> event.reads).containsExactly(1, 0, 0, 1, 0, 0);
        }
    }

    @Test
    void timeOnTheOtherCoreTypeIsNotMultiplexing() {
        hybrid.onOpen(event -> {
            event.count = onAtom(event) ? 100 : 900;
            event.enabledNanos = 1000;
            event.runningNanos = (onAtom(event) ? 400 : 600) / ((config(event) & 0xFF) == 4 ? 2 : 1);
        });
        StatResult result = PresentedStat.total(
                Stat.of(hybrid, "cycles,branches,cpu_core/instructions/").on(THIS_THREAD));
        Section all = result.sections().getFirst();
        assertThat(all.rows())
                .extracting(Row::count)
                .containsExactly(counted(1000), new Count.Scaled(2000, 0.5), counted(900));
        assertThat(all.rows().getLast().coverage()).isEqualTo(0.6);
        assertThat(all.metric("ipc"))
                .as("P-core instructions over the cycles of both types")
                .isEmpty();
        assertThat(result.notes()).singleElement().asString().contains("cpu_core alone");
    }

    @Test
    void aGenericEventThatOneCoreTypeLacksIsCountedOnTheOther() {
        hybrid.onOpen(event -> {
            event.count = 1;
            if (onAtom(event)) {
                throw new SystemCallException("perf_event_open", Errno.ENOENT);
            }
        });
        StatResult result = PresentedStat.total(everywhere(hybrid, "L1-dcache-load-misses"));
        assertThat(result.value("L1-dcache-load-misses")).isEqualTo(4);
        assertThat(result.notes()).singleElement().asString().contains("cpu_core alone");
    }

    @Test
    void eachCpuIsScaledByItsOwnTimes() {
        server.onOpen(event -> {
            event.count = event.cpu == 0 ? 100 : 10;
            event.enabledNanos = 100;
            event.runningNanos = config(event) == 1 ? 0 : event.cpu == 0 ? 25 : 100;
        });
        Section section = only(Stat.of(server, "cycles,instructions").on(new Target.Cpus("0,1")));
        assertThat(section.rows().getFirst().count()).isEqualTo(new Count.Scaled(410, 0.625));
        assertThat(section.rows().getLast().count()).isInstanceOf(Count.Missing.class);
        assertThat(section.metrics()).isEmpty();
    }

    @Test
    void threadEventsAddUpByCoreAndSocket() {
        server.onOpen(event -> event.count = 1L << Math.max(0, event.cpu));
        Stat stat = everywhere(server, "cycles");
        assertThat(counts(stat, "cycles")).isEqualTo(Map.of("total", counted(0xFF)));
        assertThat(counts(stat.by(Breakdown.SOCKET), "cycles"))
                .isEqualTo(Map.of("S0", counted(0x33), "S1", counted(0xCC)));
        assertThat(counts(stat.by(Breakdown.CORE), "cycles"))
                .isEqualTo(Map.of(
                        "S0-C0",
                        counted(0x11),
                        "S0-C1",
                        counted(0x22),
                        "S1-C2",
                        counted(0x44),
                        "S1-C3",
                        counted(0x88)));
        assertThat(counts(stat.by(Breakdown.CPU), "cycles")).hasSize(8).containsEntry("CPU6", counted(0x40));
    }

    @ParameterizedTest
    @ValueSource(strings = {"L2_RQSTS.ALL_PF", "cpu/event=0x3c,any=1/"})
    void sharedEventsAreNeverAddedOverSiblings(String name) {
        server.onOpen(event -> event.count = 1000L + event.cpu);
        Stat stat = everywhere(server, name);
        assertThat(counts(stat, name)).containsEntry("total", counted(1004 + 1005 + 1006 + 1007));
        assertThat(counts(stat.by(Breakdown.SOCKET), name)).containsEntry("S1", counted(1006 + 1007));
        Section core = only(stat.by(Breakdown.CORE));
        assertThat(core.rows().getFirst().count()).isInstanceOf(Count.Missing.class);
        assertThat(core.siblings())
                .extracting(cpu -> cpu.rows().getFirst().count())
                .containsExactly(counted(1000), counted(1004));
        assertThat(PresentedStat.total(stat.on(THIS_THREAD)).notes())
                .singleElement()
                .asString()
                .contains("siblings share " + name);

        server.file("/sys/devices/system/cpu/online", "0-3");
        assertThat(PresentedStat.total(stat).notes()).isEmpty();
        assertThat(counts(stat.by(Breakdown.CORE), name)).containsEntry("S0-C1", counted(1001));
    }

    @Test
    void anUncoreBoxIsOpenedOnceForEachSocket() {
        assertThat(opened(server, everywhere(server, "cas_count_read")))
                .containsExactly("20:304@0", "20:304@2", "21:304@0", "21:304@2");
        assertThat(opened(server, Stat.of(server, "cas_count_read").on(new Target.Cpus("7"))))
                .containsExactly("20:304@2", "21:304@2");

        server.onOpen(event -> event.count = (event.cpu + 1L) << 14);
        Stat stat = everywhere(server, "cas_count_read,cycles");
        assertThat(counts(stat.by(Breakdown.CORE), "cas_count_read"))
                .isEqualTo(Map.of("S0", counted(2 << 14), "S1", counted(6 << 14)));
        assertThat(counts(stat.on(new Target.Cpus("7")).by(Breakdown.SOCKET), "cas_count_read"))
                .isEqualTo(Map.of("S1", counted(6 << 14)));
        assertThat(only(stat.on(THIS_THREAD)).rows().getFirst().value())
                .as("MiB")
                .isEqualTo(8);
    }

    @Test
    void memoryBandwidthIsDerivedWhereTheControllerIsCounted() {
        Map.of(server, 4, Presented.zen4(), 1).forEach((kernel, boxes) -> {
            kernel.onOpen(event -> event.count = config(event) == 0x304 || config(event) == 0x10a ? 1000 : 250);
            StatResult result = PresentedStat.total(everywhere(kernel));
            Section all = result.sections().getFirst();
            double expected = boxes * 1000 * 64.0 / (double) result.elapsedNanos();
            assertThat(all.metric("memory_read_gb_per_s").orElseThrow()).isCloseTo(expected, withinPercentage(1e-6));
            assertThat(all.metric("memory_write_gb_per_s").orElseThrow())
                    .isCloseTo(expected / 4, withinPercentage(1e-6));
        });
        assertThatThrownBy(() -> everywhere(hybrid).with(EventSet.MEMORY).start())
                .hasMessageContaining("memory controller");
    }

    private static void assertTopdown(FakeKernel kernel, Stat stat, Map<Long, Integer> counts) {
        kernel.onOpen(event -> event.count = counts.getOrDefault(config(event), 0));
        Section section = only(stat);
        assertThat(Stream.of("retiring", "bad_speculation", "frontend_bound", "backend_bound")
                        .map(name -> section.metric(name).orElseThrow()))
                .containsExactly(0.4, 0.1, 0.2, 0.3);
    }

    @Test
    void topdownMetricsOpenBehindTheSlotsCounter() {
        assertThat(opened(
                        hybrid,
                        Stat.of(hybrid, "topdown-retiring,cs,topdown-be-bound").on(THIS_THREAD)))
                .containsExactly("4:400@-1", "4:8000@-1", "4:8300@-1", "10:c2@-1", "10:74@-1", "1:3@-1");
        assertTopdown(
                hybrid, Stat.of(hybrid).on(THIS_THREAD), Map.of(0x8000L, 40, 0x8100L, 10, 0x8200L, 20, 0x8300L, 30));
        assertTopdown(
                hybrid,
                Stat.of(hybrid).with(EventSet.TOPDOWN).on(new Target.Cpus("4")),
                Map.of(0xc2L, 40, 0x73L, 10, 0x71L, 20, 0x74L, 30));
    }

    /// A core ran 500 cycles, and so had 2,000 slots for its two threads.
    @Test
    void skylakesTopdownIsForWholeCores() {
        Stat stat = everywhere(server).with(EventSet.TOPDOWN);
        var counts = Map.of(0x20003cL, 500, 0x10eL, 460, 0x2c2L, 400, 0x19cL, 200, 0x120030dL, 20);
        assertTopdown(server, stat, counts);
        assertTopdown(server, stat.by(Breakdown.CORE), counts);
        for (Target part : List.of(THIS_THREAD, new Target.Cpus("0"))) {
            assertThat(only(stat.on(part)).metrics()).isEmpty();
            assertThat(PresentedStat.total(stat.on(part)).notes()).anyMatch(note -> note.contains("whole cores"));
        }
    }

    @Test
    void zensTopdownUsesItsDispatchWidth() {
        FakeKernel zen = Presented.zen4();
        assertTopdown(
                zen,
                Stat.of(zen).with(EventSet.TOPDOWN).on(THIS_THREAD),
                Map.of(0L, 100, 0xc1L, 240, 0x7aaL, 300, 0x1_0000_01a0L, 120, 0x1_0000_1ea0L, 180));
    }

    @Test
    void ratiosPairOnlyEventsOfTheSameMode() {
        Map<Long, Integer> counts = Map.of(0L, 100, 0xc0L, 250, 0x1d1L, 70, 0x8d1L, 10, 0x40d1L, 20);
        server.onOpen(event -> event.count = counts.getOrDefault(config(event), 0));
        Function<String, List<String>> metrics = events -> only(everywhere(server, events)).metrics().stream()
                .map(it -> it.name() + "=" + it.value())
                .toList();
        assertThat(metrics.apply("cpu-cycles:u,INST_RETIRED.ANY:u")).containsExactly("ipc=2.5");
        assertThat(metrics.apply("cycles:u,INST_RETIRED.ANY,cpu/INST_RETIRED.ANY,cmask=1/u"))
                .isEmpty();
        assertThat(metrics.apply("MEM_LOAD_RETIRED.L1_HIT,MEM_LOAD_RETIRED.L1_MISS"))
                .isEmpty();
        assertThat(metrics.apply("MEM_LOAD_RETIRED.L1_HIT,MEM_LOAD_RETIRED.L1_MISS,MEM_LOAD_RETIRED.FB_HIT"))
                .containsExactly("l1_miss_ratio=0.1");
    }

    @Test
    void aGroupThatIsTooLargeIsRefusedUnlessItIsWeak() {
        server.file("/proc/sys/kernel/nmi_watchdog", "1").onOpen(event -> {
            if (event.group.size() > 2) {
                throw new SystemCallException("perf_event_open", Errno.EINVAL);
            }
        });
        assertThatThrownBy(() -> everywhere(server, "cs,{r1,r2,r3}").start()).hasMessageContaining("NMI watchdog");
        assertThat(server.open()).isEmpty();
        assertThat(opened(server, Stat.of(server, "{r1,r2,r3}:W").on(THIS_THREAD)))
                .hasSize(3);
    }

    @Test
    void intervalsAreScaledByTheirOwnTimes() {
        try (StatSession session = Stat.of(server, "cycles").on(THIS_THREAD).start()) {
            FakeKernel.Opened event = server.open().getFirst();
            event.count = event.enabledNanos = event.runningNanos = 100;
            assertThat(session.interval().value("cycles")).isEqualTo(100);
            event.count += 30;
            event.enabledNanos += 100;
            event.runningNanos += 10;
            assertThat(session.interval().value("cycles")).isEqualTo(300);
            assertThat(session.interval().value("cycles"))
                    .as("while the thread slept")
                    .isZero();
        }
    }

    @Test
    void runsHaveAMeanAndAStandardError() {
        List<StatResult> runs = Stream.of(90, 100, 110)
                .map(count -> {
                    server.onOpen(event -> event.count = count);
                    return PresentedStat.total(Stat.of(server, "cycles").on(THIS_THREAD));
                })
                .toList();
        Row row = StatResult.mean(runs).sections().getFirst().rows().getFirst();
        assertThat(row.value()).isEqualTo(100);
        assertThat(row.spread()).isCloseTo(0.1 / Math.sqrt(3), within(1e-12));
    }
}

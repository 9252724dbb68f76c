package dev.cyclescope.overhead;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Presented;
import dev.cyclescope.testing.Steady;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// The experiments, through the real sampler, tracer and decoder, find what [PlantedRig] planted.
@Steady
class PlantedCostsTest {
    private final BitSet allowed = Affinity.current();
    private final int cpu = allowed.nextSetBit(0);

    @BeforeEach
    void needsTheProcessorsInstructionSet() {
        assumeTrue(Arch.current() == Arch.X86_64 && cpu < 4);
    }

    private Cost measure(Overhead overhead, FakeKernel machine, Instrument instrument) {
        try (var lab = new Lab(PlantedRig.on(machine))) {
            return overhead.timeLimit(Duration.ZERO)
                    .measure(lab, List.of(instrument))
                    .costs()
                    .getFirst();
        }
    }

    private Cost measure(String cpuId, Overhead overhead, Instrument instrument) {
        return measure(overhead.cpus(Set.of(cpu)), Presented.intel(new FakeKernel(), cpuId), instrument);
    }

    private Cost onSkylake(Instrument instrument) {
        return measure("GenuineIntel-6-9E-A", new Overhead().periods(List.of(100_003L, 30_011L, 10_007L)), instrument);
    }

    private static Series series(Cost cost, String variant) {
        return cost.series().stream()
                .filter(series -> series.variant().equals(variant))
                .findFirst()
                .orElseThrow();
    }

    private static double figure(Series series, Figure figure) {
        return series.figures().get(figure).value();
    }

    @Test
    void samplingCostsAndLimits() {
        Cost cost = onSkylake(Instrument.SAMPLING);
        Map<String, Double> planted = Map.of(
                "timer", PlantedRig.TIMER_NANOS,
                "timer with call chains", PlantedRig.TIMER_NANOS + PlantedRig.CALL_CHAIN_NANOS,
                "counter interrupts", PlantedRig.INTERRUPT_NANOS,
                "counter interrupts with call chains", PlantedRig.INTERRUPT_NANOS + PlantedRig.CALL_CHAIN_NANOS,
                "PEBS single", PlantedRig.PEBS_SINGLE_NANOS,
                "PEBS single with call chains", PlantedRig.PEBS_SINGLE_NANOS + PlantedRig.CALL_CHAIN_NANOS,
                "PEBS batched", PlantedRig.PEBS_BATCHED_NANOS);
        assertThat(cost.missing()).isEmpty();
        assertThat(cost.series()).hasSize(3 * planted.size()).allSatisfy(series -> {
            boolean pebs = series.variant().startsWith("PEBS");
            assertThat(figure(series, Figure.NANOS_PER_SAMPLE))
                    .as(series.variant())
                    .isCloseTo(planted.get(series.variant()), within(30.0));
            assertThat(figure(series, Figure.MICROCODE_UOPS_PER_SAMPLE))
                    .isCloseTo(pebs ? PlantedRig.PEBS_UOPS : 0, within(0.01));
            assertThat(figure(series, Figure.CACHE_MISSES_PER_SAMPLE))
                    .isCloseTo((double) PlantedRig.MISSES, within(0.01));
            assertThat(series.advice()).contains("cost is linear", "at period 10,007");
        });
        assertThat(cost.nanosPerSample().orElseThrow()).isCloseTo(PlantedRig.PEBS_SINGLE_NANOS, withinPercentage(2));
        Series batched = series(cost, "PEBS batched");
        assertThat(batched.figures()).containsKey(Figure.LOSS_BEGINS_AT).doesNotContainKey(Figure.THROTTLING_BEGINS_AT);
        // 250 ns are 1% of 25,000 cycles.
        assertThat(figure(batched, Figure.PERIOD_FOR_ONE_PERCENT)).isBetween(24_000.0, 30_000.0);
        assertThat(series(cost, "PEBS single").figures()).containsKey(Figure.THROTTLING_BEGINS_AT);
    }

    @Test
    void aProcessorThatCannotBatchSaysWhy() {
        Cost cost = measure("GenuineIntel-6-3C-3", new Overhead().periods(List.of(1_000_003L)), Instrument.SAMPLING);
        assertThat(cost.missing()).containsEntry("PEBS batched", "prevented by time stamps before Skylake");
        assertThat(cost.series()).noneMatch(series -> series.variant().equals("PEBS batched"));
    }

    @Test
    void btsCostsOnEachCoreType() {
        assumeTrue(allowed.cardinality() > 1 && allowed.nextSetBit(cpu + 1) < 6);
        int second = allowed.nextSetBit(cpu + 1);
        FakeKernel hybrid = Presented.alderLake()
                .pmu("cpu_core", EventAttr.TYPE_RAW, "cpus", "" + cpu)
                .pmu("cpu_atom", Presented.ATOM_TYPE, "cpus", "" + second);
        Cost cost = measure(new Overhead(), hybrid, Instrument.BTS);
        assertThat(cost.series())
                .map(series -> series.coreType() + " " + series.cpu())
                .containsOnly("cpu_core " + cpu, "cpu_atom " + second)
                .hasSize(6);
        assertThat(cost.series()).allSatisfy(series -> {
            assertThat(series.points().getFirst().get(Figure.NANOS_PER_BRANCH).value())
                    .isCloseTo(PlantedRig.BTS_NANOS, withinPercentage(3));
            assertThat(series.points().getFirst().get(Figure.SLOWDOWN).value())
                    .isCloseTo(series.workload().equals("memory") ? 0.09 : 0.18, within(0.004));
        });
        assertThat(CpuList.format(Affinity.current())).isEqualTo(CpuList.format(allowed));
    }

    @Test
    void ptCostsByTimingDetail() {
        Series series = onSkylake(Instrument.PT).series().getFirst();
        assertThat(series.points()).hasSize(4).allSatisfy(point -> {
            boolean cycles = point.setting().equals("timing cycles");
            assertThat(point.get(Figure.SLOWDOWN).value())
                    .isCloseTo(cycles ? PlantedRig.PT_CYC_SLOWDOWN : PlantedRig.PT_SLOWDOWN, within(0.003));
            assertThat(point.get(Figure.MEGABYTES_PER_SECOND).value()).isEqualTo(cycles ? 37 : 10);
            assertThat(point.get(Figure.OVERFLOWS).value()).isEqualTo(cycles ? series.rounds() : 0);
        });
        assertThat(series.advice()).contains("use --timing mtc, which writes 10 MB/s");
    }

    @Test
    void ptwriteCostsAndTheOverflowThreshold() {
        Cost cost = onSkylake(Instrument.PTWRITE);
        Series narrow = series(cost, "32 bits");
        Series wide = series(cost, "64 bits");
        Series addressed = series(cost, "64 bits with FUP");
        assertThat(figure(narrow, Figure.CYCLES_PER_WRITE))
                .isCloseTo(PlantedRig.PTWRITE_32_CYCLES, withinPercentage(1));
        assertThat(figure(wide, Figure.CYCLES_PER_WRITE)).isCloseTo(PlantedRig.PTWRITE_64_CYCLES, withinPercentage(1));
        assertThat(narrow.advice()).contains("No value was lost", "leave 8 cycles");
        assertThat(wide.advice()).contains("No value was lost", "leave 16 cycles");
        assertThat(addressed.points())
                .allSatisfy(point -> assertThat(point.get(Figure.LOST).value())
                        .isEqualTo(
                                point.get(Figure.WORK_CYCLES).value() < PlantedRig.FUP_CYCLES
                                        ? 500.0 * addressed.rounds()
                                        : 0));
        assertThat(figure(addressed, Figure.LOSS_BEGINS_AT)).isCloseTo(1e9 / 32, withinPercentage(1));
        assertThat(figure(addressed, Figure.SAFE_WRITES_PER_SECOND)).isCloseTo(1e9 / 64, withinPercentage(1));
    }
}

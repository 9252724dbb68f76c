package dev.cyclescope.registers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Count;
import dev.cyclescope.stat.PresentedStat;
import dev.cyclescope.stat.StatResult;
import dev.cyclescope.stat.StatSession;
import dev.cyclescope.stat.Target;
import dev.cyclescope.testing.FakeRegisters;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectCountingTest {
    private static final long MOST_OF_A_WRAP = (1L << 48) - 12_345;

    private static FakeRegisters machine(String name) {
        return switch (name) {
            case "haswell4" -> FakeRegisters.haswell(4);
            case "haswell8" -> FakeRegisters.haswell(8);
            case "skylake-sp" -> FakeRegisters.skylakeServer();
            case "alder-lake" -> FakeRegisters.alderLake();
            default -> FakeRegisters.zen4();
        };
    }

    private static List<Long> values(DirectCounters counters) {
        return counters.read().values().stream().map(Count::value).toList();
    }

    private static List<String> placed(DirectCounters counters) {
        return counters.read().keySet().stream().map(Placement::counter).toList();
    }

    /// Each row fills every counter, and gives the constrained event last.
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            haswell4   | 1 | instructions=c0 cycles=3c ref-cycles=300 IDQ.MS_UOPS=3079 r01a1=1a1 branches=c4 MEM_LOAD_UOPS_RETIRED.L1_HIT=1d1
            haswell8   | 3 | instructions=c0 cycles=3c ref-cycles=300 r01a1=1a1 r02a1=2a1 r04a1=4a1 r08a1=8a1 r10a1=10a1 r20a1=20a1 r40a1=40a1 r01d1=1d1
            skylake-sp | 6 | INST_RETIRED.ANY=c0 cycles=3c ref-cycles=300 L2_RQSTS.ALL_PF=f824 branch-misses=c5 cpu/event=0x9c,umask=1,cmask=4/=400019c MEM_LOAD_RETIRED.L1_HIT=1d1
            alder-lake | 2 | instructions=c0 cycles=3c ref-cycles=300 slots=400 r01b2=1b2 r02b2=2b2 r04b2=4b2 r10b2=10b2 r20b2=20b2 r40b2=40b2 IDQ.MS_UOPS=2079 MEM_LOAD_RETIRED.L1_HIT=1d1
            alder-lake | 5 | instructions=c0 cycles=3c ref-cycles=300 UOPS_RETIRED.MS=1c2 branches=c4 branch-misses=c5 cache-misses=412e cache-references=4f2e MEM_LOAD_UOPS_RETIRED.L1_HIT=1d1
            zen4       | 2 | instructions=c0 cycles=76 branches=c2 ls_int_taken=2c l2_request_g1.l2_hw_pf=260 ex_ret_ucode_ops=1000000c2
            """)
    void everyCounterCountsItsEventAcrossWraps(String name, int cpu, String pairs) {
        FakeRegisters machine = machine(name);
        Map<String, Long> before = machine.snapshot();
        List<String> words = List.of(pairs.split(" ", -1));
        String[] events = words.stream()
                .map(pair -> pair.substring(0, pair.lastIndexOf('=')))
                .toArray(String[]::new);
        long[] codes = words.stream()
                .mapToLong(pair -> Long.parseLong(pair.substring(pair.lastIndexOf('=') + 1), 16))
                .toArray();
        try (DirectCounters counters = PresentedMsr.of(machine).count("" + cpu, events)) {
            for (int round = 1; round <= 3; round++) {
                long rounds = round;
                for (int i = 0; i < codes.length; i++) {
                    machine.occur(cpu, codes[i], MOST_OF_A_WRAP - i);
                    machine.occur(0, codes[i], 999);
                }
                assertThat(values(counters))
                        .isEqualTo(LongStream.range(0, codes.length)
                                .mapToObj(i -> rounds * (MOST_OF_A_WRAP - i))
                                .toList());
            }
        }
        assertThat(machine.snapshot()).isEqualTo(before);
        assertThat(machine.openDevices).hasValue(0);
        assertThatThrownBy(() -> PresentedMsr.of(machine).count("" + cpu, String.join(",", events), "r0148"))
                .hasMessageContaining("other events need the counters that CPU " + cpu + " has");
    }

    @Test
    void modesReachGeneralAndFixedCounters() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        try (DirectCounters counters =
                PresentedMsr.of(machine).count("0", "cycles:u,instructions:k,INST_RETIRED.ANY_P:u,r5301a1:k")) {
            for (long code : new long[] {0x3C, 0xC0, 0x1A1}) {
                machine.occur(0, code, 0, true, 100);
                machine.occur(0, code, 0, false, 7);
            }
            assertThat(values(counters)).containsExactly(100L, 7L, 100L, 7L);
            assertThat(placed(counters)).containsExactly("fixed1", "fixed0", "pmc0", "pmc1");
            assertThat(machine.get(0, 0x187)).as("no interrupt bit").isEqualTo(0x4201A1);
        }
    }

    @Test
    void theVendorsListGivesConstraintsAndOffcoreValues() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        Msr msr = PresentedMsr.withVendorLists(machine);
        try (DirectCounters counters = msr.count(
                "0", "r01a1,r02a1,OFFCORE_RESPONSE.DEMAND_DATA_RD.L3_MISS.ANY_RESPONSE,L1D_PEND_MISS.PENDING")) {
            machine.occur(0, 0x148, 5);
            machine.occur(0, 0x1B7, 0x3FFFC00001L, true, 6);
            assertThat(values(counters)).containsExactly(0L, 0L, 6L, 5L);
        }
    }

    @ParameterizedTest
    @CsvSource({"skylake-sp, 0, cpu, 0xb7", "alder-lake, 0, cpu_core, 0x2a", "alder-lake, 4, cpu_atom, 0xb7"})
    void twoOffcoreResponsesUseBothRegisters(String name, int cpu, String pmu, String code) {
        FakeRegisters machine = machine(name);
        IntFunction<String> event = mask -> pmu + "/event=" + code + ",umask=1,offcore_rsp=" + mask + "/";
        Msr msr = PresentedMsr.of(machine);
        try (DirectCounters counters =
                msr.count("" + cpu, event.apply(0x10001), event.apply(0x10002), event.apply(0x10001) + "u")) {
            machine.occur(cpu, 0x1B7, 0x10001, true, 11);
            machine.occur(cpu, 0x1B7, 0x10002, true, 22);
            assertThat(values(counters)).containsExactly(11L, 22L, 11L);
        }
        assertThatThrownBy(() -> msr.count("" + cpu, event.apply(1), event.apply(2), event.apply(4)))
                .hasMessageContaining("offcore");
    }

    @Test
    void anOffcoreRegisterThatPerfUsesIsLeftAlone() {
        FakeRegisters machine = FakeRegisters.haswell(4).set(0, 0x186, 0x5301B7).set(0, 0x1A6, 0x10004);
        try (var _ = PresentedMsr.of(machine).count("0", "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/")) {
            assertThat(List.of(machine.get(0, 0x1A6), machine.get(0, 0x1A7), machine.get(0, 0x187)))
                    .containsExactly(0x10004L, 0x10001L, 0x4301BBL);
        }
    }

    @Test
    void aReadingIsOfOneInstant() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        try (DirectCounters counters = PresentedMsr.of(machine).count("0", "cycles,instructions,branches")) {
            machine.meanwhile = () -> LongStream.of(0x3C, 0xC0, 0xC4).forEach(code -> machine.occur(0, code, 1000));
            counters.read();
            List<Long> values = values(counters);
            assertThat(values).containsOnly(values.getFirst()).doesNotContain(0L);
        }
    }

    @Test
    void theWatchdogsCounterIsNeverTakenOrStopped() {
        FakeRegisters machine = FakeRegisters.haswell(4).withWatchdog();
        machine.afterWrite = _ -> assertThat(List.of(machine.get(0, 0x38D) & 0xF0, machine.get(0, 0x38F) >> 33 & 1))
                .containsExactly(0xB0L, 1L);
        Msr msr = PresentedMsr.of(machine);
        try (DirectCounters counters = msr.count("0", "cycles,instructions")) {
            assertThat(placed(counters)).containsExactly("pmc0", "fixed0");
        }
        assertThatThrownBy(() -> msr.count("0", "r01a1,r02a1,r04a1,r08a1,cycles"))
                .hasMessage(
                        "cannot count cycles: fixed1 of CPU 0 is held by the NMI watchdog; free it with: sudo sysctl kernel.nmi_watchdog=0");
        assertThatThrownBy(() -> msr.write("0", "IA32_PERF_GLOBAL_CTRL", 0xF)).hasMessageContaining("NMI watchdog");
        assertThatThrownBy(() -> msr.write("0", "FIXED_CTR_CTRL", 0x333)).hasMessageContaining("NMI watchdog");
        msr.write("0", "FIXED_CTR_CTRL", 0x3B3);
    }

    @Test
    void aCounterThatPerfHoldsIsRefused() {
        FakeRegisters machine = FakeRegisters.haswell(4).set(1, 0x38D, 0xB00).set(1, 0x186, 0x5300C4);
        assertThatThrownBy(() -> PresentedMsr.of(machine).count("0-1", "ref-cycles"))
                .hasMessageContaining("fixed2 of CPU 1 is held by perf");
        assertThatThrownBy(() -> PresentedMsr.of(machine).write("0-1", "PMC0", 0))
                .hasMessageContaining("pmc0 of CPU 1 is held by perf");
        assertThat(machine.writes).hasValue(0);
    }

    @Test
    void aCounterThatPerfTakesLaterIsMissingAndStaysPerfs() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        try (DirectCounters counters = PresentedMsr.of(machine).count("0", "r01a1,r02a1")) {
            machine.set(0, 0x186, 0x5300C4).set(0, 0xC1, 4242).occur(0, 0x2A1, 9);
            assertThat(counters.read().values())
                    .containsExactly(
                            new Count.Missing("perf or another program took pmc0 of CPU 0"), new Count.Counted(9));
        }
        assertThat(List.of(machine.get(0, 0x186), machine.get(0, 0xC1), machine.get(0, 0x187)))
                .containsExactly(0x5300C4L, 4242L, 0L);
    }

    @Test
    void laterProcessorsTellTheirCountersInAnotherLeaf() {
        FakeRegisters machine = FakeRegisters.alderLake()
                .leaf("0/0", 0x23, 0, 0, 0)
                .leaf("7/1", 1 << 8, 0, 0, 0)
                .leaf("23/0", 3, 0, 0, 0)
                .leaf("23/1", 0b1011, 0b101, 0, 0);
        assertThat(PresentedMsr.of(machine).show("0").getFirst().counters())
                .extracting(PmuState.Counter::name)
                .containsExactly("pmc0", "pmc1", "pmc3", "fixed0", "fixed2");
    }

    @Test
    void statAddsCoreTypesAndNeverSiblingsThatShare() {
        FakeRegisters machine = FakeRegisters.alderLake();
        Map<String, Long> before = machine.snapshot();
        try (StatSession session = PresentedStat.of(machine, "cycles,instructions,L2_RQSTS.ALL_HWPF")
                .on(Target.Cpus.ALL)
                .direct()
                .start()) {
            for (int cpu = 0; cpu < 6; cpu++) {
                machine.occur(cpu, 0x3C, 100);
                machine.occur(cpu, 0xC0, 250);
                machine.occur(cpu, 0xF024, 10 + cpu);
            }
            StatResult result = session.interval();
            assertThat(List.of(result.value("cycles"), result.value("L2_RQSTS.ALL_HWPF")))
                    .containsExactly(600L, 11L + 13L);
            assertThat(result.sections().getFirst().metric("ipc")).hasValue(2.5);
            machine.occur(5, 0x3C, 1);
            assertThat(session.interval().value("cycles")).isEqualTo(1);
            machine.set(4, 0x38D, 0xB3);
            assertThat(session.total().notes()).anyMatch(note -> note.contains("took fixed1 of CPU 4"));
            machine.set(4, 0x38D, 0x33);
        }
        assertThat(machine.snapshot()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            haswell4   | page-faults | no register does
            haswell4   | L1-dcache-loads | name the processor's own
            haswell4   | cycles:G | no bit for its modifier
            haswell4   | cpu/event=0xcd,umask=1,ldlat=3/ | only with PEBS
            haswell4   | r400 | has no counter for it
            haswell4   | r10000000c4 | reserved bit
            alder-lake | cpu_atom/cycles/ | none of these CPUs is a cpu_atom
            zen4       | r0103 | merged pair
            zen4       | umc_cas_cmd.rd | are not known
            skylake-sp | uncore_imc_0/cas_count_read/ | programmed alike
            skylake-sp | imc/cas_count_read/u | no bit for its modifier
            haswell4   | imc/event=9/ | no such event
            """)
    void whatRegistersCannotCountIsRefused(String name, String event, String message) {
        FakeRegisters machine = machine(name);
        Map<String, Long> before = machine.snapshot();
        assertThatThrownBy(() -> PresentedMsr.of(machine).count("0", event))
                .isInstanceOf(CyclescopeException.class)
                .hasMessageContaining(message);
        assertThat(machine.snapshot()).isEqualTo(before);
    }
}

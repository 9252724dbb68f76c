package dev.cyclescope.registers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.counters.Count;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.EventSet;
import dev.cyclescope.stat.PresentedStat;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.stat.StatResult;
import dev.cyclescope.stat.StatSession;
import dev.cyclescope.stat.Target;
import dev.cyclescope.testing.FakeRegisters;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawUncoreTest {
    private static final long MOST_OF_A_WRAP = (1L << 48) - 999;

    private static long value(StatResult result, int section, String event) {
        return result.sections().get(section).row(event).orElseThrow().count().value();
    }

    @Test
    void homeAgentsAndMemoryChannelsAddUpBySocketAcrossWraps() {
        FakeRegisters machine = FakeRegisters.skylakeServer();
        Map<String, Long> before = machine.snapshot();
        Stat stat = PresentedStat.of(machine, "UNC_CHA_REQUESTS.READS,imc/clockticks/")
                .with(EventSet.MEMORY)
                .on(Target.Cpus.ALL)
                .by(Breakdown.SOCKET);
        try (StatSession session = stat.direct().start()) {
            assertThat(machine.get(0, 0xE01)).isEqualTo(0x400350);
            for (int round = 1; round <= 2; round++) {
                for (int box = 0; box < FakeRegisters.CHAS; box++) {
                    machine.occurInHomeAgent(0, box, 0x350, 0, MOST_OF_A_WRAP);
                    machine.occurInHomeAgent(7, box, 0x350, 0, 5);
                }
                for (String channel : FakeRegisters.CHANNELS) {
                    machine.occurInChannel("0000:ae:" + channel, 0x304, MOST_OF_A_WRAP);
                    machine.occurInChannel("0000:3a:" + channel, 0xC04, 7);
                    machine.occurInChannel("0000:3a:" + channel, 0, 1);
                }
                StatResult result = session.total();
                assertThat(value(result, 0, "UNC_CHA_REQUESTS.READS")).isEqualTo(3L * round * MOST_OF_A_WRAP);
                assertThat(value(result, 1, "UNC_CHA_REQUESTS.READS")).isEqualTo(15L * round);
                assertThat(value(result, 0, "uncore_imc/cas_count_read/")).isEqualTo(6L * round * MOST_OF_A_WRAP);
                assertThat(value(result, 0, "uncore_imc/cas_count_write/")).isZero();
                assertThat(value(result, 1, "uncore_imc/cas_count_write/")).isEqualTo(42L * round);
                assertThat(value(result, 1, "imc/clockticks/")).isEqualTo(6L * round);
                assertThat(result.sections().getFirst().metric("memory_read_gb_per_s"))
                        .isPresent();
            }
        }
        assertThat(machine.snapshot()).isEqualTo(before);
    }

    /// The counter passes a multiple of 2^32 before each read of the reading in turn.
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aPciCounterIsNeverTorn(int access) {
        FakeRegisters machine = FakeRegisters.skylakeServer();
        try (DirectCounters counters = PresentedMsr.of(machine).count("0", "UNC_M_CAS_COUNT.RD")) {
            machine.occurInChannel("0000:ae:0a.2", 0x304, 0xFFFF_FFFFL);
            var accesses = new AtomicInteger();
            machine.meanwhile =
                    () -> machine.occurInChannel("0000:ae:0a.2", 0x304, accesses.getAndIncrement() == access ? 2 : 0);
            assertThat(counters.read().values().iterator().next().value())
                    .isEqualTo(access < 3 ? 0x1_0000_0001L : 0xFFFF_FFFFL);
        }
    }

    @Test
    void theFilterAndTheOccupancyCounterAreSet() {
        FakeRegisters machine = FakeRegisters.skylakeServer();
        Msr msr = PresentedMsr.withVendorLists(machine);
        try (DirectCounters counters =
                msr.count("2", "UNC_CHA_TOR_INSERTS.IA_MISS_DRD,UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD")) {
            machine.occurInHomeAgent(2, 0, 0x2135, 0x40433, 3);
            machine.occurInHomeAgent(2, 0, 0x2136, 0x40433, 400);
            assertThat(counters.read().values()).extracting(Count::value).containsExactly(3L, 400L, 0L, 0L, 0L, 0L);
        }
        assertThatThrownBy(() -> msr.count("2", "UNC_CHA_TOR_INSERTS.IA_MISS_DRD,UNC_CHA_TOR_INSERTS.IA_MISS_RFO"))
                .hasMessageContaining("one filter");
        machine.set(2, 0xE13, 0x402135);
        assertThatThrownBy(() -> msr.count("2", "UNC_CHA_TOR_INSERTS.IA_MISS_DRD"))
                .hasMessageContaining("pmc2 of S1 uncore_cha_1 is held");
    }

    /// Nothing here reads the counters between the wraps.
    @Test
    void theClientControllerIsPolledThroughItsWraps() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        try (DirectCounters counters = PresentedMsr.of(machine).count("0", "imc/data_reads/")) {
            for (int round = 0; round < 3; round++) {
                int reads;
                synchronized (machine) {
                    machine.occurInClientController(0x5050, 4_000_000_000L);
                    reads = machine.reads.get();
                }
                for (long start = System.nanoTime(); machine.reads.get() == reads; LockSupport.parkNanos(5_000_000)) {
                    assertThat(System.nanoTime() - start).isLessThan(TimeUnit.SECONDS.toNanos(60));
                }
            }
            assertThat(counters.read().values()).containsExactly(new Count.Counted(12_000_000_000L));
        }
        assertThat(machine.writes).hasValue(0);
    }

    /// With 24 bits, a counter could wrap in 44 us.
    @Test
    void aCounterThatWentUnreadForTooLongIsMissing() {
        FakeRegisters machine = FakeRegisters.haswell(4).leaf("a/0", 24 << 16 | 4 << 8 | 3, 0, 0, 48 << 5 | 3);
        machine.meanwhile = () -> LockSupport.parkNanos(100_000);
        try (DirectCounters counters = PresentedMsr.of(machine).count("0", "r01a1")) {
            assertThat(counters.read().values()).singleElement().asString().contains("may have wrapped unseen");
        }
    }

    @Test
    void anUnknownModelOrAHiddenBoxIsRefused() {
        assertThatThrownBy(() -> PresentedStat.of(FakeRegisters.alderLake())
                        .with(EventSet.MEMORY)
                        .on(Target.Cpus.ALL)
                        .direct()
                        .start())
                .hasMessageContaining("the memory controller of GenuineIntel-6-97-2 are not known");
        assertThatThrownBy(() -> PresentedMsr.of(FakeRegisters.haswell(4).set("0000:00:00.0", 0x48, 0))
                        .count("0", "imc/data_reads/"))
                .hasMessageContaining("no uncore_imc box was found");
    }
}

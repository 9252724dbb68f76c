package dev.cyclescope.prefetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.experiment.Confidence;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.process.Exit;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.testing.FakeRegisters;
import dev.cyclescope.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrefetchersTest {
    @Test
    void onlyTheNamedBitsChangeAndTheSiblingIsNamed() {
        FakeRegisters machine = FakeRegisters.haswell(4).set(1, 0x1A4, 0x808);
        Prefetchers prefetchers = PresentedPrefetchers.of(machine);
        try (PrefetchChange change = prefetchers.change("1", List.of("L2_Stream, l1"), List.of("l1-stride"))) {
            assertThat(List.of(machine.get(0, 0x1A4), machine.get(1, 0x1A4), machine.get(3, 0x1A4)))
                    .containsExactly(0x800L, 0x805L, 0x805L);
            assertThat(change.changes().notes())
                    .containsExactly("SMT siblings share their prefetchers, so this also affects CPU 3");
            assertThat(prefetchers.show("0-1").getFirst())
                    .extracting(Prefetcher::name, Prefetcher::on, Prefetcher::off, Prefetcher::sharedWith)
                    .containsExactly("l2-stream", "0", "1", "2-3");
        }
        assertThat(machine.get(1, 0x1A4)).isEqualTo(0x808);
        assertThatThrownBy(() -> prefetchers.turnOff("0", "l2-amp"))
                .hasMessageContaining("choose among l2-stream, l2-adjacent");
    }

    @Test
    void eachCoreTypeHasItsOwnBitsAndAModuleSharesL2() {
        FakeRegisters machine = FakeRegisters.alderLake();
        Prefetchers prefetchers = PresentedPrefetchers.of(machine);
        try (PrefetchChange change = prefetchers.turnOff("0-1,4", "all")) {
            assertThat(List.of(machine.get(0, 0x1A4), machine.get(4, 0x1A4))).containsExactly(0x80FL, 0x80DL);
            assertThat(change.changes().notes())
                    .singleElement()
                    .asString()
                    .contains("module")
                    .endsWith("CPU 5");
        }
        try (PrefetchChange change = prefetchers.turnOff("4", "l1")) {
            assertThat(change.changes().notes()).isEmpty();
        }
    }

    @Test
    void amdKeepsItsProfileBitsAndNeedsTheCpuidFlag() {
        FakeRegisters machine = FakeRegisters.zen4();
        try (var _ = PresentedPrefetchers.of(machine).turnOff("", "all")) {
            assertThat(machine.get(3, 0xC0000108L)).isEqualTo(0x3EF);
        }
        assertThat(machine.get(3, 0xC0000108L)).isEqualTo(0x3C0);
        machine.leaf("80000021/0", 0, 0, 0, 0);
        assertThatThrownBy(() -> PresentedPrefetchers.of(machine).show(""))
                .hasMessageContaining("no bits are documented");
    }

    @ParameterizedTest
    @CsvSource({
        "Intel-6-57, l2, 0x1a4, 0x2",
        "Intel-6-8F, all, 0x1a4, 0x3f",
        "Intel-6-17, l1, 0x1a0, 0xa000000000",
        "Intel-6-5C, all, 0x1a4, 0x5"
    })
    void otherModelsHaveOtherBits(String cpu, String off, String address, String value) {
        try (PrefetchChange change = Prefetchers.of(CpuId.parse(cpu), "").turnOff("3", off)) {
            assertThat(change.changes().writes())
                    .extracting(write -> write.register().address(), Changes.Write::value)
                    .containsExactly(tuple(Long.decode(address), Long.decode(value)));
        }
    }

    /// The command really runs, and sleeps while the fake's L2 streamer is off; the counts are the fake's.
    @Test
    void aSweepFindsThePrefetcherThatMatters() {
        FakeRegisters machine = FakeRegisters.haswell(4).set(0, 0x1A4, 0x80C).set(1, 0x1A4, 0x80C);
        Map<String, Long> before = machine.snapshot();
        Path delay = Scratch.file("delay", "0");
        machine.onOpen(event -> {
            boolean off = (machine.get(0, 0x1A4) & 1) != 0;
            Scratch.write(delay, off ? "0.15" : "0");
            event.count = off ? 100 : 5000;
        });
        SweepResult result = PresentedPrefetchers.of(machine)
                .sweep("")
                .run(
                        List.of("sh", "-c", "sleep $(cat " + delay + ")"),
                        new Experiment(Confidence.P95, 0, Duration.ZERO, 7, 7));
        assertThat(result.arms())
                .extracting(SweepResult.Arm::off)
                .containsExactly("none", "l2-stream", "l2-adjacent", "all");
        assertThat(result.arms())
                .extracting(arm -> arm.differences().get("L2_RQSTS.ALL_PF").value())
                .containsExactly(0.0, -4900.0, 0.0, -4900.0);
        assertThat(result.arms().get(1).slowdown().isBounded()).isTrue();
        assertThat(result.arms().get(1).slowdown().value())
                .isGreaterThan(Math.max(0.5, result.arms().get(2).slowdown().value()));
        assertThat(result.notes())
                .anyMatch(note -> note.endsWith("left so: l1-next-line, l1-stride"))
                .anyMatch(note -> note.contains("siblings share L2_RQSTS.ALL_PF"));
        assertThat(machine.snapshot()).isEqualTo(before);
    }

    @Test
    void aRunThatFailsEndsTheSweepAndKeepsTheWholeRounds() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        Path runs = Scratch.file("runs", "");
        SweepResult result = PresentedPrefetchers.of(machine)
                .sweep("")
                .run(
                        List.of("sh", "-c", "echo >> $0; [ $(wc -l < $0) -lt 16 ] || exit 9", runs.toString()),
                        Experiment.DEFAULT);
        assertThat(result.rounds()).isEqualTo(2);
        assertThat(result.failure()).hasValue(new Exit(9, 0));
        assertThat(runs).hasSize(16);
        assertThat(machine.get(0, 0x1A4)).isEqualTo(0x800);
    }
}

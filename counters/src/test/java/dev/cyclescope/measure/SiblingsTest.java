package dev.cyclescope.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Presented;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SiblingsTest {
    private static final Workload NOTHING = Workload.of(() -> {});

    /// Each row is what the two threads count in a second while neither, the first, the second and both are busy.
    @ParameterizedTest
    @CsvSource({
        "PER_THREAD,    2e7, 2e7, 9e9, 1e7, 1e7, 3e9, 6e9, 2e9",
        "PER_CORE,      300, 300, 8e7, 8e7, 2e7, 2e7, 9e7, 9e7",
        "PER_CORE,      300, 300, 8e7, 7e7, 400, 350, 8e7, 7e7",
        "PARTLY_SHARED, 300, 300, 8e7, 3e7, 1e7, 2e7, 9e7, 5e7",
        "PARTLY_SHARED, 300, 300, 8e7, 8e7, 2e7, 2e7, 9e7, 2e7",
        "UNDECIDED,     3e9, 3e9, 3e9, 3e9, 3e9, 3e9, 3e9, 3e9",
        "UNDECIDED,       0,   0,  50,  50,   0,   0,  50,  50",
        "UNDECIDED,       0,   0, 8e7, NaN, NaN, NaN, NaN, NaN"
    })
    void theRatesDecideTheVerdict(
            Attribution.Verdict verdict,
            double a,
            double b,
            double c,
            double d,
            double e,
            double f,
            double g,
            double h) {
        var event = new Attribution(
                "x",
                Event.Scope.THREAD,
                new Attribution.Rates(a, b),
                new Attribution.Rates(c, d),
                new Attribution.Rates(e, f),
                new Attribution.Rates(g, h));
        assertThat(event.verdict()).isEqualTo(verdict);
    }

    @Test
    void theSiblingIsFoundAndEachWorkloadStaysOnItsCpu() {
        assumeTrue(Affinity.current().get(0) && Affinity.current().get(1), "needs CPUs 0 and 1");
        Kernel smt = Presented.machine(new FakeKernel(), "GenuineIntel-6-9E-A", "", 1, 1, 2);
        List<Set<BitSet>> seen = List.of(new HashSet<>(), new HashSet<>());
        var firstHasRun = new AtomicBoolean();
        IntFunction<Workload> workload = side -> Workload.of(() -> {
            seen.get(side).add(Affinity.current());
            if (side == 1 && firstHasRun.get()) {
                throw new ArithmeticException("from the second workload");
            }
            firstHasRun.compareAndSet(false, side == 0);
        });
        try (var siblings = new Siblings(
                smt,
                workload.apply(0),
                workload.apply(1),
                Options.DEFAULT.withEvents().withCpu(1),
                OptionalInt.empty())) {
            assertThat(siblings.cpus()).containsExactly(1, 0);
            assertThat(siblings.shareACore()).isTrue();
            assertThatThrownBy(siblings::interference).hasMessage("from the second workload");
        }
        assertThat(seen).containsExactly(Set.of(CpuList.parse("1")), Set.of(CpuList.parse("0")));
    }

    @Test
    void withoutSmtItSaysSo() {
        Kernel plain = Presented.machine(new FakeKernel(), "GenuineIntel-6-9E-A", "", 1, 2, 1);
        assertThatThrownBy(() -> new Siblings(plain, NOTHING, NOTHING, Options.DEFAULT, OptionalInt.empty()))
                .hasMessageContaining("no SMT")
                .hasMessageContaining("--sibling-cpu");
        assertThatThrownBy(() -> new Siblings(
                        Presented.alderLake(), NOTHING, NOTHING, Options.DEFAULT.withCpu(4), OptionalInt.empty()))
                .hasMessageContaining("CPU 4 has no SMT sibling");
    }
}

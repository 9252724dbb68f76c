package dev.cyclescope.internal.causes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.internal.measure.Interval;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// A tick is a nanosecond here, and a typical iteration takes 1,000 of them for 2,000 instructions.
class BlameTest {
    private final Row typical = row(1_000, 2_000);
    private final JitHistory jit = new JitHistory();
    private final Blame blame = new Blame(typical, jit, 1, 1);

    private static Row row(long nanos, long instructions) {
        var row = new Row(2);
        row.values[Row.TICKS] = nanos;
        row.values[1] = instructions;
        return row;
    }

    private String weigh(long nanos, long instructions, String signs) {
        Row row = row(nanos, instructions);
        for (String sign : signs.isEmpty() ? new String[0] : signs.split(" ", -1)) {
            String[] parts = sign.split("=", 2);
            row.set(Sign.valueOf(parts[0]), Long.parseLong(parts[1]));
        }
        return blame.weigh(row) + " of " + blame.causes();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            9000    | 2000 | ''                                          | UNEXPLAINED of [UNEXPLAINED]
            9000    | 2000 | MARKED=1                                    | INTERRUPT of [INTERRUPT]
            9000    | 2000 | MARKED=1 FAULTS=1                           | PAGE_FAULT of [PAGE_FAULT]
            9000000 | 2000 | MARKED=1                                    | UNEXPLAINED of [INTERRUPT, UNEXPLAINED]
            4000000 | 2000 | FAULTS=1 PREEMPTED_NANOS=3900000            | PREEMPTED of [PAGE_FAULT, PREEMPTED]
            4000000 | 2000 | FAULTS=1 MAJOR_FAULTS=1 BLOCKED_NANOS=3900000 | PAGE_FAULT of [PAGE_FAULT, BLOCKED]
            4000000 | 2000 | SAFEPOINT_NANOS=3950000 BLOCKED_NANOS=3900000 | SAFEPOINT of [SAFEPOINT, BLOCKED]
            4000000 | 2000 | SAFEPOINT_NANOS=50000 BLOCKED_NANOS=3900000 | BLOCKED of [SAFEPOINT, BLOCKED]
            4000000 | 2000 | THROTTLED_NANOS=3900000 PREEMPTED_NANOS=3900000 | THROTTLED of [THROTTLED]
            60000   | 2000 | FROM_CPU=1 TO_CPU=2 PREEMPTED_NANOS=40000   | MIGRATED of [PREEMPTED, MIGRATED]
            3000    | 6000 | ''                                          | MORE_WORK of [MORE_WORK]
            3000    | 2010 | ''                                          | UNEXPLAINED of [UNEXPLAINED]
            9000    | 2100 | MARKED=1                                    | INTERRUPT of [INTERRUPT]
            3000    | 6000 | UNCOUNTED_MILLIONTHS=500000                 | UNEXPLAINED of [UNEXPLAINED]
            """)
    void theMainCauseIsTheOneThatAccountsForTheTime(long nanos, long instructions, String signs, String verdict) {
        assertThat(weigh(nanos, instructions, signs)).isEqualTo(verdict);
    }

    @Test
    void whatEveryIterationDoesIsNoEvidence() {
        typical.set(Sign.FAULTS, 3);
        typical.set(Sign.BLOCKED_NANOS, 500);
        assertThat(weigh(9000, 2000, "FAULTS=3 BLOCKED_NANOS=520")).isEqualTo("UNEXPLAINED of [UNEXPLAINED]");
        assertThat(weigh(9000, 2000, "FAULTS=3 BLOCKED_NANOS=8000")).isEqualTo("BLOCKED of [BLOCKED]");
    }

    /// Iterations start 100,000 apart. Returns the slow ones that are put down to the JIT.
    private List<Long> jitAmong(long nanos, LongStream slow) {
        var interval = new Interval(2, 1000);
        List<Long> iterations = slow.boxed().toList();
        for (long iteration : iterations) {
            Row row = row(nanos, 2_000);
            row.iteration = iteration;
            row.startTicks = iteration * 100_000;
            interval.add(row);
        }
        jit.explain(interval.longerThan(0), typical.ticks(), 200_000);
        return iterations.stream()
                .filter(iteration -> jit.finding(iteration) != null)
                .toList();
    }

    @Test
    void aDeoptimizationExplainsTheSlowIterationsUntilTheMethodIsCompiledAgain() {
        jit.deoptimized(1_000_500, "Work.run", "unstable_if");
        jit.compiled(1_250_000, "Work.run");
        assertThat(jitAmong(9_000, LongStream.of(3, 9, 10, 11, 12, 13, 14, 50))).containsExactly(10L, 11L, 12L);
    }

    @Test
    void aColdStartEndsWithItsLastCompilation() {
        jit.compiled(250_000, "Work.run");
        assertThat(jitAmong(9_000, LongStream.range(0, 9))).containsExactly(0L, 1L, 2L);
    }

    @Test
    void aCompilationNearAMildlySlowStretchIsACoincidence() {
        jit.compiled(9_950_000, "Other.run");
        assertThat(jitAmong(1_600, LongStream.range(20, 100))).isEmpty();
    }

    @Test
    void aSlowFirstIterationIsNotPutDownToACompilationAfterIt() {
        jit.compiled(150_000, "Other.run");
        assertThat(jitAmong(9_000, LongStream.of(0))).isEmpty();
    }

    @Test
    void aCompilationIsNoEvidenceWhereSlowStretchesEndAllTheTime() {
        jit.compiled(3_950_000, "Other.run");
        assertThat(jitAmong(9_000, LongStream.range(20, 200).filter(iteration -> iteration % 40 >= 20)))
                .isEmpty();
        assertThat(jitAmong(9_000, LongStream.range(20, 40))).hasSize(20);
    }

    @Test
    void ourOwnRecordingIsNotBlamedOrNamed() {
        jit.deoptimized(5_000_500, "dev.cyclescope.internal.measure.Log.add", "unstable_if");
        jit.compiled(150_000, "Work.run");
        jit.compiled(205_000, "java.lang.Math.max");
        assertThat(jitAmong(9_000, LongStream.of(0, 1, 2, 50, 51))).containsExactly(0L, 1L, 2L);
        assertThat(jit.finding(0).evidence()).isEqualTo("ran before Work.run was compiled");
    }
}

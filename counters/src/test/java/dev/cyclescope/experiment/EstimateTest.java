package dev.cyclescope.experiment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EstimateTest {
    /// The critical values in any table of the two tests.
    @ParameterizedTest
    @CsvSource({"5, P95, -1", "6, P95, 0", "7, P99, -1", "8, P99, 0", "10, P95, 8", "20, P95, 52", "30, P99, 109"})
    void signedRanksMatchTheTables(int n, Confidence confidence, int critical) {
        assertThat(Ranks.trimmedAverages(n, confidence)).isEqualTo(critical);
    }

    @ParameterizedTest
    @CsvSource({"3, 4, P95, -1", "4, 4, P95, 0", "5, 5, P95, 2", "5, 5, P99, 0", "10, 10, P95, 23", "20, 12, P99, 54"})
    void unpairedRanksMatchTheTables(int m, int n, Confidence confidence, int critical) {
        assertThat(Ranks.trimmedDifferences(m, n, confidence)).isEqualTo(critical);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 30, 70})
    void intervalsHoldTheTruthAsOftenAsTheySayUnderSkewedNoise(int runs) {
        var random = new SplittableRandom(runs);
        int shiftsMissed = 0;
        int centresMissed = 0;
        for (int trial = 0; trial < 1000; trial++) {
            double[] before =
                    DoubleStream.generate(random::nextExponential).limit(runs).toArray();
            double[] after = DoubleStream.generate(() -> 3 + random.nextExponential())
                    .limit(runs)
                    .toArray();
            double[] paired = IntStream.range(0, runs)
                    .mapToDouble(i -> after[i] - before[i])
                    .toArray();
            shiftsMissed += Estimate.ofShift(before, after, Confidence.P95).excludes(3) ? 1 : 0;
            centresMissed += Estimate.ofCentre(paired, Confidence.P95).excludes(3) ? 1 : 0;
        }
        assertThat(shiftsMissed).isBetween(25, 70);
        assertThat(centresMissed).isBetween(25, 70);
    }

    @Test
    void tooFewRunsClaimNothing() {
        Estimate shift = Estimate.ofShift(new double[] {1, 2, 3}, new double[] {101, 102, 103}, Confidence.P95);
        assertThat(shift.value()).isEqualTo(100);
        assertThat(shift.excludes(0)).isFalse();
        assertThat(shift.map(Math::exp).isBounded()).isFalse();
    }

    @Test
    void aSpreadIsTheStandardErrorOfTheMean() {
        assertThat(Spread.of(9, 11).relativeError()).isCloseTo(0.1, within(1e-9));
        assertThat(Spread.of(0, 0).relativeError()).isZero();
    }

    @Test
    void anExperimentFindsASlowdownThatDriftDwarfs() {
        var random = new SplittableRandom(1);
        double[] speed = {100};
        DoubleSupplier noisy = () -> speed[0] * (1 + random.nextDouble(0.02));
        List<Supplier<Double>> arms = List.of(noisy::getAsDouble, () -> 1.03 * noisy.getAsDouble());
        Rounds<Double> rounds = Experiment.DEFAULT.run(arms, cost -> cost, _ -> (speed[0] *= 1.5) > 0);
        assertThat(rounds.change(1, cost -> cost).value()).isCloseTo(0.03, within(0.01));
        assertThat(rounds.change(1, cost -> cost).excludes(0)).isTrue();
        assertThat(rounds.size()).isLessThan(100);
    }
}

package dev.cyclescope.experiment;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Runs a baseline and some treatments in rounds, each round in a new random order, until every interval is tight or
/// the time is up. It never stops because a difference has appeared, since that would find some in pure noise.
///
/// ```java
/// Rounds<Long> rounds = Experiment.DEFAULT.run(List.of(this::timePlain, this::timeSampled), nanos -> nanos);
/// Estimate slowdown = rounds.change(1, nanos -> nanos);
/// ```
///
/// @param tolerance an interval is tight if it reaches this fraction of the arm's cost either way
/// @param fewestRounds are run however long they take
public record Experiment(
        Confidence confidence, double tolerance, Duration timeLimit, int fewestRounds, int mostRounds) {
    public static final Experiment DEFAULT = new Experiment(Confidence.P99, 0.005, Duration.ofSeconds(10), 8, 500);

    public Experiment {
        if (fewestRounds < 1 || fewestRounds > mostRounds || mostRounds > Estimate.MOST_RUNS) {
            throw new IllegalArgumentException("there must be from 1 to " + Estimate.MOST_RUNS + " rounds");
        }
    }

    public Experiment withTolerance(double fraction) {
        return new Experiment(confidence, fraction, timeLimit, fewestRounds, mostRounds);
    }

    public Experiment withTimeLimit(Duration limit) {
        return new Experiment(confidence, tolerance, limit, fewestRounds, mostRounds);
    }

    public Experiment withRounds(int fewest, int most) {
        return new Experiment(confidence, tolerance, timeLimit, fewest, most);
    }

    /// @param arms the baseline, and then the treatments
    /// @param cost the positive figure whose intervals must become tight, usually the time
    public <T> Rounds<T> run(List<? extends Supplier<T>> arms, ToDoubleFunction<? super T> cost) {
        return run(arms, cost, _ -> true);
    }

    /// @param goOn is told the number of rounds after each, and may end the experiment there
    public <T> Rounds<T> run(List<? extends Supplier<T>> arms, ToDoubleFunction<? super T> cost, IntPredicate goOn) {
        var results = new ArrayList<List<T>>();
        long began = System.nanoTime();
        for (int nextLook = fewestRounds; results.size() < mostRounds; ) {
            results.add(round(arms));
            boolean late = results.size() >= fewestRounds && System.nanoTime() - began > timeLimit.toNanos();
            if (!goOn.test(results.size()) || late) {
                break;
            }
            if (results.size() == nextLook) {
                if (isTight(new Rounds<>(results, confidence), arms.size(), cost)) {
                    break;
                }
                nextLook += 1 + nextLook / 2;
            }
        }
        return new Rounds<>(results, confidence);
    }

    private static <T> List<T> round(List<? extends Supplier<T>> arms) {
        var order = new ArrayList<>(IntStream.range(0, arms.size()).boxed().toList());
        Collections.shuffle(order);
        var results = new TreeMap<Integer, T>();
        order.forEach(arm -> results.put(arm, arms.get(arm).get()));
        return List.copyOf(results.values());
    }

    private <T> boolean isTight(Rounds<T> rounds, int arms, ToDoubleFunction<? super T> cost) {
        Stream<Estimate> costs = arms == 1
                ? Stream.of(rounds.centre(0, cost))
                : IntStream.range(1, arms)
                        .mapToObj(arm -> rounds.change(arm, cost).map(change -> 1 + change));
        return costs.allMatch(estimate -> estimate.high() - estimate.low() <= 2 * tolerance * estimate.value());
    }
}

package dev.cyclescope.experiment;

import java.util.List;
import java.util.function.ToDoubleFunction;

/// What each arm of an [Experiment] gave in each round. Arm 0 is the baseline.
///
/// A treatment is compared with the baseline round by round, so that the machine's drift cancels.
///
/// @param results for each round, each arm's result
public record Rounds<T>(List<List<T>> results, Confidence confidence) {
    public Rounds {
        results = List.copyOf(results);
    }

    public int size() {
        return results.size();
    }

    /// The arm's results, in the order that they ran.
    public List<T> of(int arm) {
        return results.stream().map(round -> round.get(arm)).toList();
    }

    public Estimate centre(int arm, ToDoubleFunction<? super T> figure) {
        return estimate(round -> figure.applyAsDouble(round.get(arm)));
    }

    /// The arm's figure less the baseline's.
    public Estimate difference(int arm, ToDoubleFunction<? super T> figure) {
        return estimate(round -> figure.applyAsDouble(round.get(arm)) - figure.applyAsDouble(round.getFirst()));
    }

    /// By what fraction the arm's figure, which must be positive, exceeds the baseline's: 0.03 is 3% more.
    public Estimate change(int arm, ToDoubleFunction<? super T> figure) {
        return estimate(round ->
                        Math.log(figure.applyAsDouble(round.get(arm)) / figure.applyAsDouble(round.getFirst())))
                .map(Math::expm1);
    }

    /// The centre of anything that can be worked out from one round, such as a fitted slope.
    public Estimate estimate(ToDoubleFunction<List<T>> ofRound) {
        return Estimate.ofCentre(results.stream().mapToDouble(ofRound).toArray(), confidence);
    }
}

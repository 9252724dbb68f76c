package dev.cyclescope.cli.compare;

import dev.cyclescope.experiment.Confidence;
import dev.cyclescope.experiment.Estimate;
import java.util.Optional;

/// How one figure differs between two sets of runs.
///
/// @param before the median of the runs, as is `after`
/// @param shift in the figure's own unit
record Change(String name, double before, double after, Estimate shift) {
    static final Confidence CONFIDENCE = Confidence.P95;

    /// @param step the figure's resolution. Runs that agree with each other may all be rounded the same way.
    static Change of(String name, double[] before, double[] after, double step) {
        Estimate shift = Estimate.ofShift(before, after, CONFIDENCE);
        return new Change(
                name,
                Estimate.median(before),
                Estimate.median(after),
                new Estimate(shift.value(), shift.low() - step, shift.high() + step));
    }

    /// The shift as a fraction, unless the figure was zero before.
    Optional<Estimate> relative() {
        return before == 0 ? Optional.empty() : Optional.of(shift.map(amount -> amount / before));
    }

    String verdict() {
        return !shift.isBounded()
                ? "too few runs"
                : !shift.excludes(0) ? "within noise" : shift.value() > 0 ? "higher" : "lower";
    }

    /// Whether it rose beyond doubt, and by more than `fraction` at the best estimate.
    boolean exceeds(double fraction) {
        return shift.low() > 0 && shift.value() > fraction * before;
    }
}

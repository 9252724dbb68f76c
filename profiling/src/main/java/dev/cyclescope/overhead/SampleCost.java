package dev.cyclescope.overhead;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.sampling.SamplingOptions;
import java.util.Optional;

/// What one sample costs the program that is sampled, from a quick calibration that is kept for a day.
///
/// ```java
/// var options = new SamplingOptions().callGraph(SamplingOptions.CallGraph.FP);
/// options.frequency(SampleCost.frequencyWithin(0.02, options));
/// ```
public final class SampleCost {
    /// Programs differ in what a sample costs them, so a budget is used up to here.
    private static final double AIM = 0.7;
    /// How far a calibration's interval may reach either way, as a fraction of the cost.
    private static final double FOR_A_BUDGET = 0.12;

    private static final double FOR_AN_ESTIMATE = 0.6;
    /// The cheapest samples are lost in the noise of any machine. An interval this narrow still shows them cheap.
    private static final double NEGLIGIBLE_NANOS = 1000;

    private SampleCost() {}

    /// A rough figure in nanoseconds. The first call for such options takes about a third of a second.
    ///
    /// @throws CyclescopeException if the options' events are unknown or refused, or the machine is too busy
    public static Estimate nanos(SamplingOptions options) {
        var calibration = new Calibration(options);
        return calibration
                .cached()
                .filter(SampleCost::isMoreThanNoise)
                .or(() -> Optional.of(calibration.measure(0.3, 0.2)).filter(SampleCost::isMoreThanNoise))
                .orElseThrow(() -> new CyclescopeException("this machine is too busy to find what a sample costs"));
    }

    private static boolean isMoreThanNoise(Estimate cost) {
        return isWithin(cost, FOR_AN_ESTIMATE) || cost.high() - cost.low() <= NEGLIGIBLE_NANOS;
    }

    /// The samples a second, for each event, that slow a program by somewhat less than `budget`, as in 0.02 for 2%.
    ///
    /// @throws CyclescopeException if the options' events are unknown or refused, or no rate is low enough
    public static long frequencyWithin(double budget, SamplingOptions options) {
        if (!(budget > 0)) {
            throw new CyclescopeException("sampling cannot cost nothing; allow more than 0%");
        }
        // Records that come by frequency are never batched.
        var calibration = new Calibration(options.copy().frequency(1));
        Estimate cost = calibration
                .cached()
                .filter(known -> isWithin(known, FOR_A_BUDGET))
                .orElseGet(() -> calibration.measure(FOR_A_BUDGET, 2));
        double nanos = Math.max(cost.value(), AIM * cost.high());
        long hertz = (long) (hertzFor(AIM * budget, nanos) / calibration.events());
        if (hertz < 1) {
            throw new CyclescopeException(
                    nanos > 0
                            ? "even one sample a second would cost more than that"
                            : "this machine is too busy to find what a sample costs; try again, or give a rate");
        }
        return hertz;
    }

    static boolean isWithin(Estimate cost, double fraction) {
        return cost.high() - cost.low() <= 2 * fraction * cost.value();
    }

    /// The rate is of the slowed run, of which `slowdown / (1 + slowdown)` goes to samples.
    static double hertzFor(double slowdown, double nanosPerSample) {
        return 1e9 * slowdown / (1 + slowdown) / nanosPerSample;
    }

    static boolean isClock(Event event) {
        Event.Encoding encoding = event.encodings().getFirst();
        return encoding.type() == EventAttr.TYPE_SOFTWARE && encoding.config() < EventAttr.SW_PAGE_FAULTS;
    }
}

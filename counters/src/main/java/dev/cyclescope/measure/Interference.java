package dev.cyclescope.measure;

import dev.cyclescope.experiment.Confidence;
import dev.cyclescope.experiment.Estimate;
import java.util.List;
import java.util.Map;

/// What two workloads do to each other. Figures are for one call, and include the few nanoseconds of the calling loop.
///
/// @param coreScoped the events whose count includes what an SMT sibling causes
public record Interference(int rounds, Confidence confidence, Side first, Side second, List<String> coreScoped) {
    /// One workload, alone and beside the other. An event that was off the hardware is left out.
    ///
    /// @param slowdown by what fraction the shared time exceeds that alone
    public record Side(
            Estimate aloneNanos,
            Estimate sharedNanos,
            Estimate slowdown,
            Map<String, Double> aloneCounts,
            Map<String, Double> sharedCounts) {}
}

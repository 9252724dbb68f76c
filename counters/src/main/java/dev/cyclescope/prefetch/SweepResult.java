package dev.cyclescope.prefetch;

import dev.cyclescope.experiment.Confidence;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.process.Exit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// What each prefetcher does for a command.
///
/// @param arms the prefetchers as they were found, then each one off, then all off; none if no round was completed
/// @param failure how the run ended that cut the sweep short, if one did
public record SweepResult(
        int rounds, Confidence confidence, List<Arm> arms, Optional<Exit> failure, List<String> notes) {
    /// @param off the prefetcher that was off, `all`, or for the baseline `none`
    /// @param slowdown by what fraction the time exceeds the baseline's
    /// @param counts by the events' names, as `differences` from the baseline are
    public record Arm(
            String off,
            Estimate nanos,
            Estimate slowdown,
            Map<String, Estimate> counts,
            Map<String, Estimate> differences) {}
}

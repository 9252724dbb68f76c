package dev.cyclescope.stat;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.stat.Means;
import dev.cyclescope.process.Exit;
import dev.cyclescope.process.Usage;
import java.util.List;
import java.util.Optional;

/// What was counted over a run, an interval, or several runs.
///
/// @param sections one, unless there is a [Breakdown]
/// @param elapsedSpread as [Row#spread]
/// @param exit present once a command has ended
/// @param usage present once a command has ended, if that command is what was counted
/// @param notes whatever differs from what one would assume
public record StatResult(
        List<Section> sections,
        long elapsedNanos,
        double elapsedSpread,
        int runs,
        Optional<Exit> exit,
        Optional<Usage> usage,
        List<String> notes) {
    /// The count of an event in the first section.
    ///
    /// @throws CyclescopeException if there is no such event, or its count is missing
    public long value(String event) {
        return sections.getFirst()
                .row(event)
                .orElseThrow(() -> new CyclescopeException("the event '" + event + "' was not counted"))
                .count()
                .value();
    }

    /// The means and spreads of runs of the same [Stat]. The exit is that of the first run that failed, if any did.
    public static StatResult mean(List<StatResult> runs) {
        return runs.size() == 1 ? runs.getFirst() : Means.of(runs);
    }
}

package dev.cyclescope.profile;

import dev.cyclescope.symbols.SymbolOptions;
import java.util.Set;

/// How samples become profiles.
///
/// @param callChains false to look only at where each sample fell, which is quicker
/// @param keys whichever of `PID`, `TID` and `CPU` origins are to tell apart; each makes the profile larger
public record ReportOptions(SymbolOptions symbols, SampleFilter filter, boolean callChains, Set<SortKey> keys) {
    public static final ReportOptions DEFAULT =
            new ReportOptions(SymbolOptions.DEFAULT, SampleFilter.ALL, true, Set.of(SortKey.PID, SortKey.TID));

    public ReportOptions {
        keys = Set.copyOf(keys);
    }

    public boolean byCpu() {
        return keys.contains(SortKey.CPU);
    }
}

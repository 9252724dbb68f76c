package dev.cyclescope.profile;

import dev.cyclescope.symbols.SymbolOptions;

/// How samples become profiles.
///
/// @param callChains false to look only at where each sample fell, which is quicker
/// @param byCpu whether origins tell CPUs apart
public record ReportOptions(SymbolOptions symbols, SampleFilter filter, boolean callChains, boolean byCpu) {
    public static final ReportOptions DEFAULT = new ReportOptions(SymbolOptions.DEFAULT, SampleFilter.ALL, true, false);
}

package dev.cyclescope.flow;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.profile.Metric;
import dev.cyclescope.profile.Origin;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.ReportOptions;
import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.symbols.SymbolOptions;
import java.util.ArrayList;
import java.util.List;

/// The exact call tree of one or more traces, with the instructions, calls and time at each node.
///
/// ```java
/// var report = new TraceReport(PtDecoder.of(data), ReportOptions.DEFAULT);
/// List<Row> rows = Rows.of(report.profile(), Set.of(SortKey.SYMBOL), _ -> true, TraceReport.INSTRUCTIONS);
/// ```
/// The options' filter applies to the profile and the values. The totals are those of the whole traces.
public final class TraceReport {
    public static final int INSTRUCTIONS = 0;
    public static final int CALLS = 1;
    /// Only if the trace has a clock.
    public static final int TIME = 2;

    private final ReportOptions options;
    private final Trace.Clock clock;
    private final Profile profile;
    private final LoggedValues values = new LoggedValues();
    private final List<String> warnings = new ArrayList<>();
    private FlowTotals totals = FlowTotals.NONE;

    /// Decodes the trace.
    public TraceReport(Trace trace, ReportOptions options) {
        this(options, trace);
        add(trace);
    }

    /// Only each function's own figures, with all threads together. For Intel PT this takes half the work of a tree,
    /// and gains from any number of cores.
    public static TraceReport flat(Trace trace) {
        var report = new TraceReport(
                new ReportOptions(SymbolOptions.DEFAULT, SampleFilter.ALL, false, ReportOptions.DEFAULT.keys()), trace);
        // The intervals between values need each thread's order.
        trace.countFunctions()
                .filter(counts -> counts.totals().values() == 0)
                .ifPresentOrElse(counts -> report.add(counts, trace), () -> report.add(trace));
        return report;
    }

    private void add(FunctionCounts counts, Trace trace) {
        int root = profile.root(new Origin("", -1, -1, -1));
        for (FunctionCounts.Entry entry : counts.functions()) {
            int node = profile.child(root, profile.frame(entry.function().frame()));
            profile.add(node, INSTRUCTIONS, entry.instructions());
            profile.add(node, CALLS, entry.calls());
            if (clock != Trace.Clock.NONE) {
                profile.add(node, TIME, entry.time());
            }
        }
        totals = counts.totals();
        warnings.addAll(trace.warnings());
    }

    private TraceReport(ReportOptions options, Trace trace) {
        this.options = options;
        clock = trace.clock();
        var metrics = new ArrayList<>(List.of(Metric.count("instructions"), new Metric("calls", "count", false)));
        if (clock != Trace.Clock.NONE) {
            metrics.add(clock == Trace.Clock.TICKS ? Metric.count("ticks") : new Metric("time", "nanoseconds", true));
        }
        profile = new Profile(trace.mechanism(), metrics, INSTRUCTIONS);
    }

    /// Decodes another trace into the same report.
    public void add(Trace trace) {
        if (trace.clock() != clock || !trace.mechanism().equals(profile.title())) {
            throw new CyclescopeException("traces with different mechanisms or clocks cannot share a report");
        }
        trace.checkFilter(options.filter());
        var paths = new CallPaths(profile, values, options);
        totals = totals.plus(trace.calls(paths::sinkFor));
        warnings.addAll(trace.warnings());
        if (paths.ranOutOfRoom()) {
            warnings.add("the call tree outgrew the heap, so later calls are under " + CallPaths.OVERSPILL.symbol()
                    + " and miss from their callers' totals; each function's own figures are still exact");
        }
    }

    public Profile profile() {
        return profile;
    }

    /// Whether the profile knows callers.
    public boolean hasStacks() {
        return options.callChains();
    }

    public Trace.Clock clock() {
        return clock;
    }

    public FlowTotals totals() {
        return totals;
    }

    public LoggedValues values() {
        return values;
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }
}

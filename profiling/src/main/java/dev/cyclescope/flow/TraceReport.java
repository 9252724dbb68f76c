package dev.cyclescope.flow;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.profile.Metric;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.ReportOptions;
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
        this.options = options;
        clock = trace.clock();
        var metrics = new ArrayList<>(List.of(Metric.count("instructions"), new Metric("calls", "count", false)));
        if (clock != Trace.Clock.NONE) {
            metrics.add(clock == Trace.Clock.TICKS ? Metric.count("ticks") : new Metric("time", "nanoseconds", true));
        }
        profile = new Profile(trace.mechanism(), metrics, INSTRUCTIONS);
        add(trace);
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

package dev.cyclescope.cli.report;

import dev.cyclescope.flow.Trace;
import dev.cyclescope.flow.TraceReport;
import dev.cyclescope.profile.ReportOptions;
import dev.cyclescope.profile.SampleReport;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Reads the samples and the traces of recordings into one set of findings.
final class Gatherer {
    private final ReportOptions options;
    private final boolean flat;
    private final TimelineOptions timeline;
    private final SampleReport samples;
    private final List<String> traceWarnings = new ArrayList<>();
    private boolean sampled;
    private @Nullable TraceReport traces;

    /// @param flat whether a lone trace needs neither callers nor threads
    Gatherer(ReportOptions options, boolean flat, TimelineOptions timeline) {
        this.flat = flat;
        this.options = options;
        this.timeline = timeline;
        samples = new SampleReport(options);
    }

    void add(Recording recording) {
        // To name an event is to ask for its samples alone.
        boolean onlySamples =
                recording.isSampled() && !options.filter().events().isEmpty();
        if (timeline.isWanted() || (recording.decoder().isPresent() && !onlySamples)) {
            add(recording.trace("--timeline"), flat && !recording.isSampled());
            traceWarnings.addAll(recording.warnings());
        }
        if (recording.isSampled()) {
            sampled = true;
            samples.add(recording.data().orElseThrow());
        }
    }

    private void add(Trace trace, boolean quickly) {
        if (traces == null) {
            traces = quickly ? TraceReport.flat(trace) : new TraceReport(trace, options);
        } else {
            traces.add(trace);
        }
        traceWarnings.addAll(timeline.write(trace, options.filter()));
    }

    Findings findings() {
        if (traces == null) {
            return new SampleFindings(samples);
        }
        var traced = new TraceFindings(traces, traceWarnings);
        return sampled ? new MixedFindings(traced, new SampleFindings(samples)) : traced;
    }
}

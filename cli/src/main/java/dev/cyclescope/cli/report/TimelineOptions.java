package dev.cyclescope.cli.report;

import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.profile.SampleFilter;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options that write a trace's calls against time.
final class TimelineOptions {
    @Option(
            names = "--timeline",
            paramLabel = "FILE.json",
            description = "Write a trace's calls and PTWRITE values for Perfetto.")
    private @Nullable Path file;

    @Option(names = "--depth", paramLabel = "N", description = "Only the outermost N calls in the timeline.")
    private @Nullable Integer depth;

    boolean isWanted() {
        return file != null;
    }

    void check(List<Path> inputs) {
        if (depth != null && (file == null || depth < 0)) {
            throw new UsageException("--depth takes 0 or more, and goes with --timeline");
        }
        if (file != null && inputs.size() > 1) {
            throw new UsageException("--timeline takes one recording at a time");
        }
        if (file != null) {
            Exports.check(file, inputs);
        }
    }

    /// Returns its warnings.
    List<String> write(Trace trace, SampleFilter filter) {
        if (file == null) {
            return List.of();
        }
        var timeline = new Timeline(trace, filter, depth == null ? Integer.MAX_VALUE : depth);
        ReportFile.write(file, timeline::write);
        return timeline.warnings();
    }
}

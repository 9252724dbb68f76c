package dev.cyclescope.cli.report;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.profile.Collapsed;
import dev.cyclescope.profile.Flame;
import dev.cyclescope.profile.Pprof;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.SortKey;
import dev.cyclescope.pt.TraceFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options that write a profile to files.
final class Exports {
    @Option(names = "--flame", paramLabel = "FILE.html", description = "Write a flame graph.")
    private @Nullable Path flame;

    @Option(names = "--collapsed", paramLabel = "FILE", description = "Write collapsed stacks.")
    private @Nullable Path collapsed;

    @Option(names = "--pprof", paramLabel = "FILE", description = "Write a profile for pprof.")
    private @Nullable Path pprof;

    List<Path> files() {
        return Stream.of(flame, collapsed, pprof).filter(Objects::nonNull).toList();
    }

    /// What the exports tell apart, besides the names of threads.
    Set<SortKey> keys() {
        return pprof == null ? Set.of() : Set.of(SortKey.PID, SortKey.TID);
    }

    void check(List<Path> inputs) {
        files().forEach(file -> check(file, inputs));
    }

    static void check(Path file, List<Path> inputs) {
        ReportFile.checkWritable(file);
        // As in `report --flame perf.data`, where the name of the graph was forgotten.
        if (Files.isRegularFile(file) && (inputs.contains(file) || TraceFile.isRecording(file))) {
            throw new UsageException(file + " is a recording, and the export would replace it");
        }
    }

    void write(List<Profile> profiles, ViewOptions options, Terminal terminal) {
        if (files().isEmpty()) {
            return;
        }
        if (profiles.isEmpty()) {
            throw new CyclescopeException("there are no samples to export");
        }
        Profile profile = options.filtered(profiles.getFirst());
        if (profiles.size() > 1) {
            terminal.error("exporting " + profile.title() + " alone; choose another event with --event");
        }
        int metric = options.metric(profile, 0);
        if (flame != null) {
            ReportFile.write(flame, out -> Flame.write(profile, metric, out));
        }
        if (collapsed != null) {
            ReportFile.write(collapsed, out -> Collapsed.write(profile, metric, out));
        }
        if (pprof != null) {
            ReportFile.write(pprof, out -> Pprof.write(profile, metric, out));
        }
    }
}

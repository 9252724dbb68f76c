package dev.cyclescope.cli.record;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.process.RunningProcess;
import dev.cyclescope.sampling.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/// What `record` and `trace` follow, and where they write.
public final class RecordingOptions {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The default is perf.data. An existing file is renamed to FILE.old.")
    private Path output = Path.of("perf.data");

    @Option(
            names = {"-p", "--pid"},
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            paramLabel = "PID",
            description = "Follow running processes.")
    private List<Integer> pids = new ArrayList<>();

    @Option(
            names = {"-t", "--tid"},
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            paramLabel = "TID",
            description = "Follow running threads.")
    private List<Integer> tids = new ArrayList<>();

    public Path output() {
        if (output.toString().equals("-")) {
            throw new UsageException("a recording goes to a file, and not to standard output");
        }
        return output;
    }

    public boolean attaches() {
        return !pids.isEmpty() || !tids.isEmpty();
    }

    public Target target(boolean wholeCpus, Set<Integer> cpus, List<String> command) {
        return new Target(pids, tids, wholeCpus, cpus, command);
    }

    /// Completes when every process and thread that was named has ended.
    public CompletableFuture<Void> allEnded() {
        return CompletableFuture.allOf(Stream.concat(
                        pids.stream().map(pid -> endOf(pid, false)),
                        tids.stream().map(tid -> endOf(tid, true)))
                .toArray(CompletableFuture<?>[]::new));
    }

    private static CompletableFuture<Void> endOf(int id, boolean isThread) {
        try {
            return (isThread ? RunningProcess.ofThread(id) : RunningProcess.of(id)).onExit();
        } catch (CyclescopeException _) {
            return CompletableFuture.completedFuture(null);
        }
    }
}

package dev.cyclescope.cli.record;

import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.Signals;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.msr.CpuOptions;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.perfdata.PerfDataException;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Usage;
import dev.cyclescope.sampling.Cpus;
import dev.cyclescope.sampling.Sampler;
import dev.cyclescope.sampling.SamplingOptions;
import dev.cyclescope.sampling.SamplingSummary;
import dev.cyclescope.sampling.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `cyclescope record`.
@Command(
        footer = {
            "%nExamples:",
            "  cyclescope record -g -- java -jar app.jar",
            "  cyclescope record --max-overhead 2%% -g -- ./server",
            "  cyclescope record -F 999 -p 4711 -- sleep 10",
            "  cyclescope record --mem -o loads.data -- ./server"
        })
public final class RecordCommand implements Action {
    @Mixin
    private SampleOptions sampling = new SampleOptions();

    @Mixin
    private RecordingOptions recording = new RecordingOptions();

    @Option(
            names = {"-a", "--all-cpus"},
            description = "Sample the whole machine.")
    private boolean allCpus;

    @Option(
            names = {"-C", "--cpu"},
            paramLabel = "LIST",
            description = "Sample these CPUs, as in 0,2-3.")
    private @Nullable String cpus;

    @Option(names = "--json", description = "Print the summary as one JSON document.")
    private boolean json;

    @Option(names = "--no-estimate", description = "Do not estimate the cost, which takes a moment once a day.")
    private boolean noEstimate;

    @Parameters(
            paramLabel = "COMMAND",
            description =
                    "What to sample; with -p, -t, -a or -C, for how long. Without one, sampling lasts until Ctrl-C or the end of the processes.")
    private List<String> command = new ArrayList<>();

    private final AtomicBoolean interrupted = new AtomicBoolean();

    @Override
    public boolean runsAnotherProgram() {
        return true;
    }

    @Override
    public int run(Terminal terminal) {
        Target target = target();
        Path output = recording.output();
        SamplingOptions options = sampling.build();
        var signals = new CompletableFuture<IntConsumer>();
        Signals.onTermination(signal -> signals.join().accept(signal));
        Sampler sampler = Sampler.start(options, target, output);
        var enough = new CompletableFuture<Void>();
        Child child = sampler.command().orElse(null);
        signals.complete(signal -> interrupt(child, signal, enough));
        CompletableFuture<?> end = child != null ? child.onExit() : target.wholeCpus() ? enough : recording.allEnded();
        CompletableFuture.anyOf(end, enough, sampler.onEnd())
                .exceptionally(_ -> 0)
                .join();
        boolean failed = !finish(sampler, options, target, terminal);
        int status = child == null ? 0 : child.waitFor().status();
        return failed ? 1 : status;
    }

    /// A command gets the signal, and is recorded to its end. At the second signal the recording ends without it.
    private void interrupt(@Nullable Child child, int signal, CompletableFuture<Void> enough) {
        if (child != null) {
            child.forward(signal);
        }
        if (child == null || interrupted.getAndSet(true)) {
            enough.complete(null);
        }
    }

    private boolean finish(Sampler sampler, SamplingOptions options, Target target, Terminal terminal) {
        try {
            SamplingSummary summary = sampler.stop();
            // A command that only sets the duration, or that still runs, tells nothing of the target's time.
            Optional<Usage> usage = sampler.command()
                    .filter(_ -> target.isCommand() && !interrupted.get())
                    .map(Child::usage);
            var view = new SummaryView(summary, noEstimate ? Optional.empty() : Toll.of(options, summary, usage));
            if (json) {
                Json.writeObject(terminal.err(), view::writeJson);
            } else {
                view.lines().forEach(terminal::error);
            }
            return true;
        } catch (PerfDataException failure) {
            terminal.error(failure.getMessage() + "; sampling has stopped, and what was written can be read");
            return false;
        }
    }

    private Target target() {
        boolean attached = recording.attaches();
        if (allCpus && attached) {
            throw new UsageException("-a samples every process, so it does not go with -p or -t");
        }
        if (!allCpus && !attached && cpus == null && command.isEmpty()) {
            throw new UsageException("say what to sample: a command, -p PID, or -a for the whole machine");
        }
        return recording.target(
                allCpus || (cpus != null && !attached),
                cpus == null ? Set.of() : Cpus.parse(CpuOptions.checked(cpus).list()),
                command);
    }

    /// A JVM gives the recording the C++ and generated code that `report` and `dump` then rehearse on.
    @Override
    public List<List<String>> rehearsals(Path scratch) {
        return List.of(List.of(
                "--no-estimate",
                "-e",
                "cpu-clock",
                "-g",
                "-F",
                "20000",
                "-o",
                scratch.resolve("perf.data").toString(),
                System.getProperty("java.home") + "/bin/java",
                "--list-modules"));
    }
}

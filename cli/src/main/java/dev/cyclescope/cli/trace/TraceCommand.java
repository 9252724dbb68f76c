package dev.cyclescope.cli.trace;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.Signals;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.record.RecordingOptions;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.tracing.TraceMechanism;
import dev.cyclescope.tracing.TraceOptions;
import dev.cyclescope.tracing.TraceSummary;
import dev.cyclescope.tracing.TracedCommand;
import dev.cyclescope.tracing.Tracer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `cyclescope trace`.
@Command(
        footer = {
            "%nExamples:",
            "  cyclescope trace -o ls.data -- ls",
            "  cyclescope trace --function parse_request -p 4711",
            "  cyclescope trace --snapshot --ptw --timing cycles -- java -jar app.jar"
        })
public final class TraceCommand implements Action {
    @Mixin
    private RecordingOptions recording = new RecordingOptions();

    @Mixin
    private TraceSettings settings = new TraceSettings();

    @Option(names = "--json", description = "Print the summary as one JSON document.")
    private boolean json;

    @Parameters(
            paramLabel = "COMMAND",
            description =
                    "What to trace; with -p or -t, for how long. Without one, tracing lasts until Ctrl-C or the end of the processes.")
    private List<String> command = new ArrayList<>();

    @Override
    public boolean runsAnotherProgram() {
        return true;
    }

    @Override
    public int run(Terminal terminal) {
        Target target = target();
        Path output = recording.output();
        TraceOptions options = settings.build();
        var running = new CompletableFuture<Tracer>();
        var interruption = new CompletableFuture<Integer>();
        // Before the start: a signal that ended us would end a stepped target too.
        Signals.onTermination(signal -> {
            if (!interruption.complete(signal)) {
                running.join().command().ifPresent(child -> child.forward(signal));
            }
        });
        if (settings.snapshot) {
            Signals.on(List.of("USR2"), _ -> snapshot(running.join(), terminal));
        }
        running.complete(Tracer.start(options, target, output));
        return follow(running.join(), interruption, terminal);
    }

    private int follow(Tracer tracer, CompletableFuture<Integer> interruption, Terminal terminal) {
        if (!json) {
            TraceMechanism mechanism = tracer.mechanism();
            tracer.passedOver().forEach(terminal::error);
            terminal.error("tracing with " + mechanism.title() + ": " + mechanism.slowdown()
                    + (settings.snapshot
                            ? "; for a snapshot: kill -USR2 "
                                    + ProcessHandle.current().pid()
                            : ""));
        }
        Optional<TracedCommand> child = tracer.command();
        CompletableFuture<?> end = child.isPresent() ? child.get().onExit() : recording.allEnded();
        CompletableFuture.anyOf(end, interruption, tracer.onEnd())
                .exceptionally(_ -> 0)
                .join();
        // The command deals with the signal untraced, and so at its full speed.
        boolean saved = finish(tracer, terminal);
        var _ = interruption.thenAccept(signal -> child.ifPresent(running -> running.forward(signal)));
        int status = child.map(running -> running.onExit().join().status()).orElse(0);
        return saved ? status : 1;
    }

    private static void snapshot(Tracer tracer, Terminal terminal) {
        try {
            tracer.snapshot();
        } catch (CyclescopeException failure) {
            terminal.error(String.valueOf(failure.getMessage()));
        }
    }

    private boolean finish(Tracer tracer, Terminal terminal) {
        try {
            TraceSummary summary = tracer.stop();
            if (json) {
                Json.writeObject(
                        terminal.err(), generator -> TraceView.writeJson(generator, summary, tracer.passedOver()));
            } else {
                TraceView.lines(summary).forEach(terminal::error);
            }
            return true;
        } catch (CyclescopeException failure) {
            terminal.error(failure.getMessage() + "; tracing has stopped, and what was written can be read");
            return false;
        }
    }

    private Target target() {
        if (!recording.attaches() && command.isEmpty()) {
            throw new UsageException("say what to trace: a command, -p PID or -t TID");
        }
        return recording.target(false, Set.of(), command);
    }

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        return List.of(List.of(
                "--max-branches", "2000", "-o", scratch.resolve("trace.data").toString(), "true"));
    }
}

package dev.cyclescope.cli.prefetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.EventListsOption;
import dev.cyclescope.cli.Signals;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.msr.ChangesReport;
import dev.cyclescope.cli.msr.CpuOptions;
import dev.cyclescope.cli.msr.DryRunOptions;
import dev.cyclescope.cli.output.Destination;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.prefetch.PrefetchChange;
import dev.cyclescope.prefetch.Prefetchers;
import dev.cyclescope.prefetch.Sweep;
import dev.cyclescope.prefetch.SweepResult;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Exit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `cyclescope prefetch`.
@Command(
        preprocessor = PrefetchCommand.TakeVerb.class,
        customSynopsis = "cyclescope prefetch show|run|sweep [OPTION...] [-- COMMAND [ARGUMENT...]]",
        description = {
            "",
            "  show   List the hardware prefetchers, and where each is on.",
            "  run    Run a command with some of them off, and put them back.",
            "  sweep  Compare a command's time and counts with each of them off.",
            ""
        },
        footer = {
            "%nIt needs root and the msr module, except with --dry-run. With -C, the command is kept on those CPUs;",
            "without it, every CPU is changed.",
            "%nExamples:",
            "  cyclescope prefetch show",
            "  cyclescope prefetch run -C 2 --off l2-stream,l2-adjacent -- ./stream",
            "  cyclescope prefetch sweep -C 2 -- ./stream"
        })
public final class PrefetchCommand implements Action {
    /// Takes the first word before the parser would mistake it for the other program's name.
    static final class TakeVerb implements CommandLine.IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete")
        public boolean preprocess(
                Stack<String> words,
                CommandLine.Model.CommandSpec command,
                CommandLine.Model.ArgSpec unused,
                Map<String, Object> info) {
            if (!words.isEmpty() && !words.peek().startsWith("-")) {
                ((PrefetchCommand) command.userObject()).verb = words.pop().toLowerCase(Locale.ROOT);
            }
            return false;
        }
    }

    private String verb = "";

    @Mixin
    private final CpuOptions cpus = new CpuOptions();

    @Option(names = "--off", paramLabel = "NAMES", description = "For run: prefetchers to turn off, or l1, l2 or all.")
    private List<String> off = new ArrayList<>();

    @Option(names = "--on", paramLabel = "NAMES", description = "For run: prefetchers to turn on, whatever --off says.")
    private List<String> on = new ArrayList<>();

    @Option(
            names = {"-e", "--event"},
            paramLabel = "EVENTS",
            description = "For sweep: events to count. Default: prefetch events.")
    private List<String> events = new ArrayList<>();

    @Mixin
    EventListsOption lists = new EventListsOption();

    @Option(
            names = {"-r", "--rounds"},
            paramLabel = "N",
            description =
                    "For sweep: exactly N rounds. Default: at least 8, until the intervals are tight or 10 s have passed.")
    private @Nullable Integer rounds;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "For sweep: write the results to FILE, or with - to standard output.")
    private @Nullable Path output;

    @Mixin
    private final DryRunOptions dry = new DryRunOptions();

    @Option(names = "--json", description = "Print one JSON document.")
    private boolean json;

    @Parameters(hidden = true)
    private List<String> operands = new ArrayList<>();

    private final Supplier<Prefetchers> here;
    private @Nullable Child child;
    private int signal;

    public PrefetchCommand() {
        this(Prefetchers::here);
    }

    PrefetchCommand(Supplier<Prefetchers> here) {
        this.here = here;
    }

    @Override
    public boolean runsAnotherProgram() {
        return true;
    }

    /// Dry runs alone, so that building the launcher touches no register.
    @Override
    public List<List<String>> rehearsals(Path scratch) {
        String cpu = "--cpu-id=GenuineIntel-6-55-4";
        return List.of(List.of("run", "--dry-run", cpu, "--off", "l2", "true"), List.of("show", cpu));
    }

    @Override
    public int run(Terminal terminal) {
        check();
        Prefetchers prefetchers = dry.other(!verb.equals("show"))
                .map(cpu -> Prefetchers.of(cpu, dry.coreType()))
                .orElseGet(here);
        if (verb.equals("show")) {
            show(terminal, prefetchers);
        } else if (dry.isDry()) {
            // Of a sweep's writes, that with all off has every bit that it touches.
            try (PrefetchChange change =
                    prefetchers.dryRun().change(cpus.list(), verb.equals("sweep") ? List.of("all") : off, on)) {
                ChangesReport.print(terminal, change.changes(), true, json);
            }
        } else {
            return verb.equals("run") ? runCommand(terminal, prefetchers) : sweep(terminal, prefetchers);
        }
        return 0;
    }

    private void check() {
        if (!List.of("show", "run", "sweep").contains(verb)) {
            throw new UsageException("say first what to do: show, run or sweep");
        }
        if (verb.equals("show") ? !operands.isEmpty() : operands.isEmpty() && !dry.isDry()) {
            throw new UsageException(
                    verb.equals("show") ? "show runs no command" : verb + " needs a command, after --");
        }
        if (verb.equals("run") == (off.isEmpty() && on.isEmpty())) {
            throw new UsageException(
                    verb.equals("run")
                            ? "run needs --off or --on; for the names: cyclescope prefetch show"
                            : "--off and --on are for run");
        }
        if (!verb.equals("sweep") && (!events.isEmpty() || rounds != null || output != null)) {
            throw new UsageException(
                    "-e, -r and -o are for sweep; to count in a run, make its command: cyclescope stat ...");
        }
        if (verb.equals("run") && json && !dry.isDry()) {
            throw new UsageException("run has no results for --json to print");
        }
        if (rounds != null && (rounds < 1 || rounds > Estimate.MOST_RUNS)) {
            throw new UsageException("-r needs a number from 1 to " + Estimate.MOST_RUNS);
        }
    }

    private void show(Terminal terminal, Prefetchers prefetchers) {
        var report = new PrefetchersReport(
                prefetchers.show(cpus.list()), dry.other(false).isEmpty(), prefetchers.leftovers());
        if (json) {
            Json.writeObject(terminal.out(), report::members);
        } else {
            terminal.print(report.text());
        }
    }

    private int runCommand(Terminal terminal, Prefetchers prefetchers) {
        Signals.onTermination(this::onSignal);
        try (PrefetchChange change = prefetchers.change(cpus.list(), off, on)) {
            terminal.err().print(ChangesReport.notes(change.changes().notes()));
            return start(change)
                    .map(Child::waitFor)
                    .orElseGet(this::interrupted)
                    .status();
        }
    }

    private synchronized Optional<Child> start(PrefetchChange change) {
        child = signal == 0 ? change.start(operands) : null;
        return Optional.ofNullable(child);
    }

    private synchronized Exit interrupted() {
        return new Exit(0, signal);
    }

    /// The command decides what a signal means, and the prefetchers are put back when it has ended.
    private synchronized void onSignal(int number) {
        signal = number;
        if (child != null) {
            child.forward(number);
        }
    }

    private int sweep(Terminal terminal, Prefetchers prefetchers) {
        var destination = new Destination(terminal, output);
        Sweep sweep = prefetchers.sweep(cpus.list(), events.toArray(String[]::new));
        Signals.onTermination(sweep::stop);
        SweepResult result = sweep.run(
                operands, rounds == null ? Experiment.DEFAULT : Experiment.DEFAULT.withRounds(rounds, rounds));
        if (!result.arms().isEmpty()) {
            var report = new SweepReport(operands, result);
            destination.writeWhole(out -> {
                if (json) {
                    Json.writeObject(out, report::members);
                } else {
                    out.write(report.text().getBytes(UTF_8));
                }
            });
        }
        result.failure()
                .ifPresent(exit -> terminal.error("the sweep ended after " + result.rounds() + " complete rounds, "
                        + (exit.signal() == 0
                                ? "since the command exited with status " + exit.code()
                                : "by signal " + exit.signal())));
        return result.failure().map(Exit::status).orElse(0);
    }
}

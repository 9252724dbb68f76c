package dev.cyclescope.cli.stat;

import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.DurationOption;
import dev.cyclescope.cli.Signals;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.msr.ChangesReport;
import dev.cyclescope.cli.msr.DryRunOptions;
import dev.cyclescope.cli.output.Destination;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Exit;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.stat.StatResult;
import dev.cyclescope.stat.StatSession;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `cyclescope stat`.
@Command(
        customSynopsis = "cyclescope stat [OPTION...] [--] [COMMAND [ARGUMENT...]]",
        footer = {
            "%nResults go to standard error, and the exit status is the command's. With -p, -t, -a or -C,",
            "a command only says how long to count; without one, Ctrl-C ends the count.",
            "%nExamples:",
            "  cyclescope stat -- make test",
            "  cyclescope stat -r 10 -e '{cycles:u,instructions:u}' -- ./sort-keys",
            "  cyclescope stat -p 4711 -I 1000",
            "  cyclescope stat -a --per-core -e L2_RQSTS.ALL_PF -- sleep 5",
            "  sudo cyclescope stat --direct -C 2 -e IDQ.MS_UOPS -- taskset -c 2 ./sort-keys"
        })
public final class StatCommand implements Action {
    private static final int MOST_RUNS = 100_000;

    @Mixin
    private final StatOptions counted = new StatOptions();

    @Option(
            names = {"-I", "--interval-print"},
            paramLabel = "TIME",
            description = "Print counts this often: milliseconds, or a time such as 2s.")
    private @Nullable String interval;

    @Option(
            names = {"-r", "--repeat"},
            paramLabel = "N",
            description = "Run the command N times, and give means and their spread.")
    private int repeat = 1;

    @Option(
            names = {"-x", "--field-separator"},
            paramLabel = "SEP",
            description = "Print CSV in perf's columns, as with -x,")
    private @Nullable String separator;

    @Option(
            names = {"-j", "--json"},
            description = "Print one JSON document.")
    private boolean json;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write the results to FILE, or with - to standard output.")
    private @Nullable Path output;

    @Mixin
    private final DryRunOptions dry = new DryRunOptions();

    @Parameters(hidden = true)
    private List<String> command = new ArrayList<>();

    private @Nullable StatSession current;
    private volatile int signal;

    @Override
    public boolean runsAnotherProgram() {
        return true;
    }

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        String file = scratch.resolve("stat").toString();
        return List.of(
                List.of("true"),
                List.of("-r", "2", "-x,", "-e", "{faults,cs:u},cycles", "true"),
                List.of("-r", "2", "-x,", "-o", file, "-e", "{faults,cs:u}", "true"),
                List.of("-a", "--per-core", "--json", "-I", "10", "true"));
    }

    @Override
    public int run(Terminal terminal) {
        Optional<Duration> period = Optional.ofNullable(interval).map(StatCommand::period);
        check(period.isPresent());
        Stat stat = counted.stat(command);
        Optional<CpuId> other = dry.other(true);
        if (dry.isDry()) {
            if (!counted.isDirect()) {
                throw new UsageException("--dry-run is for --direct");
            }
            ChangesReport.print(terminal, stat.directWrites(other, dry.coreType()), true, json);
            return 0;
        }
        Report report = json
                ? new JsonReport(command)
                : separator != null
                        ? new CsvReport(separator.replace("\\t", "\t"))
                        : new TextReport(counted.describe(command));
        var destination = new Destination(terminal, output);
        Signals.onTermination(this::onSignal);
        StatResult result = period.isPresent() ? inIntervals(stat, period.get(), report, destination) : repeated(stat);
        if (period.isEmpty()) {
            destination.writeWhole(out -> report.total(out, result));
        }
        return result.exit().map(Exit::status).orElse(0);
    }

    private static Duration period(String text) {
        return DurationOption.parse(text)
                .or(() -> DurationOption.parse(text + "ms"))
                .filter(time -> time.toMillis() >= 1)
                .orElseThrow(() ->
                        new UsageException("-I needs a time of at least 1 ms, such as 1000 or 2s, not '" + text + "'"));
    }

    private void check(boolean intervals) {
        if (repeat < 1 || repeat > MOST_RUNS) {
            throw new UsageException("-r needs a number from 1 to " + MOST_RUNS);
        }
        if (repeat > 1 && (intervals || command.isEmpty())) {
            throw new UsageException(intervals ? "-r and -I cannot be used together" : "-r needs a command to repeat");
        }
        if (separator != null && (json || separator.isEmpty())) {
            throw new UsageException(
                    json ? "-x and --json cannot be used together" : "-x needs a separator, as in -x,");
        }
    }

    /// A command decides for itself what a signal means, and is counted until it ends.
    private synchronized void onSignal(int number) {
        signal = number;
        StatSession session = current;
        if (session != null) {
            session.child().ifPresentOrElse(child -> child.forward(number), session::stop);
        }
    }

    private synchronized StatSession start(Stat stat) {
        StatSession session = stat.start(command);
        current = session;
        if (signal != 0) {
            session.child().ifPresentOrElse(child -> child.signal(signal), session::stop);
        }
        return session;
    }

    private StatResult repeated(Stat stat) {
        var runs = new ArrayList<StatResult>();
        do {
            try (StatSession session = start(stat)) {
                session.awaitEnd();
                runs.add(session.total());
                // A Ctrl-C may end the command before our own handler has run.
                runs.getLast()
                        .exit()
                        .filter(exit -> exit.signal() == Child.SIGINT)
                        .ifPresent(exit -> signal = exit.signal());
            }
        } while (runs.size() < repeat && signal == 0);
        if (signal == 0 || runs.size() == 1) {
            return StatResult.mean(runs);
        }
        // The run that was cut short would spoil the means.
        StatResult mean = StatResult.mean(runs.subList(0, runs.size() - 1));
        return new StatResult(
                mean.sections(),
                mean.elapsedNanos(),
                mean.elapsedSpread(),
                mean.runs(),
                Optional.of(new Exit(0, signal)),
                mean.usage(),
                mean.notes());
    }

    private StatResult inIntervals(Stat stat, Duration period, Report report, Destination destination) {
        try (StatSession session = start(stat)) {
            try {
                destination.stream(out -> {
                    long nanos = 0;
                    for (boolean ended = false; !ended; ) {
                        // Counted from the start, so that the time spent printing does not add up.
                        long elapsed = session.elapsed().toNanos();
                        ended = session.awaitEnd(period.minusNanos(elapsed % period.toNanos()));
                        StatResult counts = session.interval();
                        nanos += counts.elapsedNanos();
                        report.interval(out, nanos, counts);
                        out.flush();
                    }
                    report.total(out, session.total());
                });
            } finally {
                session.child().ifPresent(child -> child.signal(Child.SIGTERM));
            }
            return session.total();
        }
    }
}

package dev.cyclescope.cli.overhead;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.Choices;
import dev.cyclescope.cli.DurationOption;
import dev.cyclescope.cli.EventListsOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.record.Amounts;
import dev.cyclescope.overhead.Instrument;
import dev.cyclescope.overhead.Overhead;
import dev.cyclescope.sampling.Cpus;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/// `cyclescope overhead`.
@Command(
        customSynopsis = "cyclescope overhead [OPTIONS] [MECHANISM...] [-- COMMAND...]",
        footer = {
            "%nExamples:",
            "  cyclescope overhead",
            "  cyclescope overhead sampling -e cycles:pp -c 1000,10k,100k --html pebs.html",
            "  cyclescope overhead sampling pt -- gzip -kf data.bin"
        })
public final class OverheadCommand implements Action {
    @Spec
    private @Nullable CommandSpec spec;

    @Parameters(
            paramLabel = "MECHANISM",
            description =
                    "read, sampling, bts, step, pt or ptwrite; by default all. A COMMAND after -- takes the place of the built-in loops. It runs many times, and its output is discarded.")
    private List<String> operands = new ArrayList<>();

    @Option(
            names = {"-e", "--event"},
            paramLabel = "EVENTS",
            description = "Sample these, in place of the timer, counter interrupts and PEBS.")
    private List<String> events = new ArrayList<>();

    @Mixin
    EventListsOption lists = new EventListsOption();

    @Option(
            names = {"-c", "--count"},
            split = "\\s*[,;]\\s*",
            splitSynopsisLabel = ",",
            paramLabel = "N",
            description = "The periods to try, as in 10007,100k,1M.")
    private List<String> periods = new ArrayList<>();

    @Option(
            names = {"-C", "--cpu"},
            paramLabel = "LIST",
            description = "Run on the last of these CPUs of each core type.")
    private @Nullable String cpus;

    @Option(
            names = "--time-limit",
            paramLabel = "TIME",
            converter = DurationOption.class,
            description = "For all experiments together (default 40s; with a command 2min).")
    private @Nullable Duration timeLimit;

    @Option(names = "--json", description = "Print one JSON document.")
    private boolean json;

    @Option(names = "--csv", paramLabel = "FILE", description = "Write every point; - is standard output.")
    private @Nullable Path csv;

    @Option(names = "--html", paramLabel = "FILE", description = "Write a page with charts.")
    private @Nullable Path html;

    @Override
    public int run(Terminal terminal) {
        List<String> typed =
                Objects.requireNonNull(spec).commandLine().getParseResult().originalArgs();
        List<String> command = typed.contains("--") ? typed.subList(typed.indexOf("--") + 1, typed.size()) : List.of();
        String named = String.join(",", operands.subList(0, operands.size() - command.size()));
        List<Instrument> instruments = named.isEmpty()
                ? List.of(Instrument.values())
                : Choices.parse(
                        "overhead",
                        named,
                        Instrument.values(),
                        Map.of("reads", Instrument.READ, "stepping", Instrument.STEP));
        if (!(events.isEmpty() && periods.isEmpty()) && !instruments.contains(Instrument.SAMPLING)) {
            throw new UsageException("-e and -c are for sampling");
        }
        if (periods.stream().anyMatch(text -> text.matches("0\\d\\d"))) {
            throw new UsageException("in -c a comma separates periods, so write 100000 or 100k for 100,000");
        }
        boolean csvOnStdout = Path.of("-").equals(csv);
        if (csvOnStdout && json) {
            throw new UsageException("--json and --csv - would both go to standard output");
        }
        Stream.of(csvOnStdout ? null : csv, html).filter(Objects::nonNull).forEach(ReportFile::checkWritable);

        List<Long> sweep =
                periods.stream().map(text -> Amounts.parse("-c", text, 1000)).toList();
        Overhead overhead =
                new Overhead().command(command).events(events).periods(sweep).progress(terminal::progress);
        Optional.ofNullable(cpus).map(Cpus::parse).ifPresent(overhead::cpus);
        Optional.ofNullable(timeLimit).ifPresent(overhead::timeLimit);
        Overhead.Result result;
        try {
            result = overhead.measure(instruments);
        } finally {
            terminal.clearProgress();
        }

        var view = new OverheadView(result, command);
        if (json) {
            Json.writeObject(
                    terminal.out(), generator -> OverheadData.writeJson(generator, result, command, events, sweep));
        } else {
            terminal.print(csvOnStdout ? OverheadData.csv(result) : view.text());
        }
        terminal.finish();
        if (csv != null && !csvOnStdout) {
            ReportFile.write(csv, out -> out.write(OverheadData.csv(result).getBytes(UTF_8)));
        }
        if (html != null) {
            ReportFile.write(html, view.page()::writeTo);
        }
        return 0;
    }

    /// It runs for many seconds, so its start matters little.
    @Override
    public List<List<String>> rehearsals(Path scratch) {
        return List.of(List.of("--help"));
    }
}

package dev.cyclescope.cli.report;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.ReportOptions;
import dev.cyclescope.profile.SortKey;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// `cyclescope report`.
@Command(
        footer = {
            "%nExamples:",
            "  cyclescope report perf.data --sort comm,dso",
            "  cyclescope report --callers malloc",
            "  cyclescope report monday.data tuesday.data --flame both.html",
            "  cyclescope report trace.pt --images images.tsv --timeline calls.json --depth 8"
        })
public final class ReportCommand implements Action {
    @Mixin
    private ViewOptions view = new ViewOptions();

    @Mixin
    private Exports exports = new Exports();

    @Mixin
    private TimelineOptions timeline = new TimelineOptions();

    @Option(names = "--json", description = "Print one JSON document.")
    private boolean json;

    @Option(names = "--stdio", hidden = true)
    @SuppressWarnings("UnusedVariable") // perf's users type it, and it is all that we do.
    private boolean stdio;

    @Mixin
    private Inputs inputs = new Inputs();

    @Mixin
    private TraceInputs traces = new TraceInputs();

    @Override
    public int run(Terminal terminal) {
        view.check();
        exports.check(inputs.files());
        timeline.check(inputs.files());
        Findings findings;
        try {
            findings = read();
        } catch (OutOfMemoryError _) {
            throw new CyclescopeException(
                    "the report does not fit in the heap; narrow it with --no-children or --time, or set CYCLESCOPE_JAVA_OPTIONS=-Xmx8g or more");
        }
        view.checkFunctionsExist(findings.profiles());
        exports.write(findings.profiles(), view, terminal);
        if (json) {
            Json.writeObject(terminal.out(), generator -> new ReportJson(generator, findings, view).write());
        } else if ((exports.files().isEmpty() && !timeline.isWanted()) || view.wantsTrees()) {
            printText(findings, terminal);
        }
        terminal.finish();
        if (view.wantsTrees() && !findings.hasStacks()) {
            terminal.error("the recording has no call chains; record with -g");
        }
        printWarnings(findings.warnings(), terminal);
        return 0;
    }

    private Findings read() {
        var keys = new HashSet<>(view.keys());
        keys.addAll(exports.keys());
        var options = new ReportOptions(inputs.symbols(), inputs.filter(), !view.selfOnly, keys);
        var gatherer = new Gatherer(options, needsOnlyFunctions(options), timeline);
        for (Path file : inputs.files()) {
            try (Recording recording = traces.open(file, options.symbols())) {
                gatherer.add(recording);
            }
        }
        return gatherer.findings();
    }

    /// The plain table of a trace has no totals with callees, since following every call takes twice as long.
    private boolean needsOnlyFunctions(ReportOptions options) {
        return (view.selfOnly || !(view.withChildren || json || view.wantsTrees()))
                && exports.files().isEmpty()
                && inputs.files().size() == 1
                && !options.filter().restrictsRecords()
                && Set.of(SortKey.SYMBOL, SortKey.DSO).containsAll(view.keys());
    }

    private void printText(Findings findings, Terminal terminal) {
        var text = new StringJoiner("\n");
        for (Profile profile : findings.profiles()) {
            text.add(new ProfileText(profile, view, findings.hasStacks() && !view.selfOnly).toString());
        }
        terminal.print(text + findings.moreText(view.top(false)));
    }

    /// A recording from another machine can lack hundreds of files.
    public static void printWarnings(List<String> warnings, Terminal terminal) {
        int shown = warnings.size() > 10 ? 8 : warnings.size();
        warnings.subList(0, shown).forEach(warning -> terminal.error(Text.safe(warning)));
        if (shown < warnings.size()) {
            terminal.error("and " + (warnings.size() - shown) + " more warnings, which report --json lists");
        }
    }

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        String recording = scratch.resolve("perf.data").toString();
        String practice = PracticeTrace.writeInto(scratch);
        return List.of(
                List.of(recording),
                List.of(recording, "--no-children"),
                List.of(recording, "--tree", "--flame", scratch + "/flame.html", "--pprof", scratch + "/profile.pb.gz"),
                List.of(recording, "--json"),
                List.of(practice),
                List.of(practice, "--children"),
                List.of(scratch.resolve("trace.data").toString()));
    }
}

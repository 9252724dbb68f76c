package dev.cyclescope.cli.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.PercentOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.output.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "BEFORE and AFTER hold what 'measure --forks N --json' printed. Each JVM counts as one observation, and it takes 4 a side to show any change.",
            ""
        },
        footer = {
            "",
            "Example:",
            "  cyclescope measure Old.java --forks 10 --json > before.json",
            "  cyclescope measure New.java --forks 10 --json > after.json",
            "  cyclescope compare before.json after.json --fail-over 5%%"
        })
public final class CompareCommand implements Action {
    @Parameters(index = "0", paramLabel = "BEFORE", hidden = true)
    Path before = Path.of("");

    @Parameters(index = "1", paramLabel = "AFTER", hidden = true)
    Path after = Path.of("");

    @Option(
            names = "--fail-over",
            paramLabel = "PERCENT",
            converter = PercentOption.class,
            description = "Exit with 1 if the statistic rose by more than this, and by more than noise.")
    @Nullable
    Double failOver;

    @Option(
            names = "--stat",
            paramLabel = "NAME",
            description =
                    "What --fail-over looks at, such as p99 or instructions.p50; it may be repeated. Default: the time's p50.")
    List<String> gated = new ArrayList<>();

    @Option(names = "--json", description = "Print the results as JSON.")
    boolean json;

    @Override
    public int run(Terminal terminal) {
        if (failOver == null && !gated.isEmpty()) {
            throw new UsageException("--stat needs --fail-over");
        }
        var comparison = Comparison.of(SavedRuns.read(before), SavedRuns.read(after));
        List<Change> watched = (gated.isEmpty() ? List.of("p50") : gated)
                .stream()
                        .map(name -> comparison
                                .statistic(name)
                                .orElseThrow(() -> new UsageException("there is no statistic '" + name
                                        + "' in every run; write one like p99 or cycles.mean")))
                        .toList();
        if (json) {
            CompareJson.write(comparison, terminal.out());
        } else {
            terminal.print(CompareText.of(comparison));
        }
        terminal.finish();
        return failOver == null ? 0 : judge(comparison, watched, failOver, terminal);
    }

    private static int judge(Comparison comparison, List<Change> watched, double limit, Terminal terminal) {
        if (!watched.getFirst().shift().isBounded()) {
            throw new CyclescopeException(
                    "--fail-over cannot judge. " + Comparison.tooFew(comparison.before(), comparison.after()));
        }
        for (Change change : watched) {
            String figures = CompareText.label(change.name()) + " changed by " + CompareText.change(change) + " ("
                    + CompareText.interval(change) + ")";
            if (change.exceeds(limit)) {
                terminal.error(figures + ", which is over the limit of " + Text.percent(limit));
            } else if (change.shift().high() > limit * change.before()) {
                terminal.error(figures
                        + ", so a rise over the limit is neither shown nor ruled out; more forks would narrow it");
            }
        }
        return watched.stream().anyMatch(change -> change.exceeds(limit)) ? 1 : 0;
    }

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        Path saved = scratch.resolve("saved.json");
        ReportFile.write(saved, out -> out.write("""
                {"format":"cyclescope-measure","format_version":1,"workload":"","iterations":1,"clock_step_nanos":1.0,
                 "stats":{"nanos":{"min":1,"p50":1,"p99":1,"p999":1,"max":1,"mean":1.0}},"causes":[],"unwatched":{}}
                """.repeat(4).getBytes(UTF_8)));
        return List.of(List.of(saved.toString(), saved.toString(), "--fail-over", "5%"));
    }
}

package dev.cyclescope.cli.report;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.Choices;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.profile.CallTree;
import dev.cyclescope.profile.Frame;
import dev.cyclescope.profile.Metric;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.SortKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options that choose what is shown of a profile.
final class ViewOptions {
    private static final int LINES_OF_TEXT = 30;

    @Option(
            names = {"-s", "--sort"},
            paramLabel = "KEYS",
            description =
                    "A row for each symbol (the default), dso, comm, pid, tid or cpu, or for each combination of several.")
    private String sort = "symbol";

    @Option(
            names = {"-d", "--dsos", "--dso"},
            split = ",",
            paramLabel = "FILE",
            description = "Only code in these files.")
    private List<String> dsos = new ArrayList<>();

    @Option(
            names = {"-S", "--symbols", "--symbol"},
            split = ",",
            paramLabel = "TEXT",
            description = "Only functions with one of these in their name.")
    private List<String> symbols = new ArrayList<>();

    @Option(names = "--no-children", description = "Leave out the totals with callees, which is quicker.")
    boolean selfOnly;

    @Option(names = "--children", description = "Show the totals with callees for a trace too, which is slower.")
    boolean withChildren;

    @Option(names = "--tree", description = "Show the call tree.")
    private boolean tree;

    @Option(names = "--callers", paramLabel = "SYMBOL", description = "Show the paths that led to a function.")
    private @Nullable String callers;

    @Option(names = "--callees", paramLabel = "SYMBOL", description = "Show the call tree below a function.")
    private @Nullable String callees;

    @Option(
            names = "--percent-limit",
            paramLabel = "PERCENT",
            description = "Leave smaller branches out of trees (default 0.5).")
    private double percentLimit = 0.5;

    @Option(
            names = "--top",
            paramLabel = "N",
            description = "The most rows in a table; 0 for all. The default is 30, and all in JSON.")
    private @Nullable Integer top;

    @Option(
            names = "--metric",
            paramLabel = "NAME",
            description = "What orders the rows and is exported, such as samples or period.")
    private @Nullable String metric;

    void check() {
        keys();
        if (!(percentLimit >= 0 && percentLimit <= 100) || (top != null && top < 0)) {
            throw new UsageException("--percent-limit takes 0 to 100, and --top 0 or more");
        }
        if (selfOnly && wantsTrees()) {
            throw new UsageException("--no-children leaves no tree to show");
        }
    }

    SequencedSet<SortKey> keys() {
        return new LinkedHashSet<>(Choices.parse("--sort", sort, SortKey.values(), Map.of("sym", SortKey.SYMBOL)));
    }

    boolean wantsTrees() {
        return tree || callers != null || callees != null;
    }

    int top(boolean json) {
        return top == null && !json ? LINES_OF_TEXT : top == null || top == 0 ? Integer.MAX_VALUE : top;
    }

    /// The index of the chosen metric, or else the given one.
    int metric(Profile profile, int otherwise) {
        List<String> names = profile.metrics().stream().map(Metric::name).toList();
        int index = metric == null ? otherwise : names.indexOf(metric.strip().toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw new UsageException("--metric has no '" + metric + "'; choose from " + String.join(", ", names));
        }
        return index;
    }

    boolean isFiltered() {
        return !dsos.isEmpty() || !symbols.isEmpty();
    }

    Predicate<Frame> wanted() {
        var files = new HashSet<String>();
        Inputs.stripped(dsos).forEach(path -> files.add(path.substring(path.lastIndexOf('/') + 1)));
        Set<String> parts = Inputs.stripped(symbols);
        return frame -> (files.isEmpty() || files.contains(frame.dso()))
                && (parts.isEmpty() || parts.stream().anyMatch(frame.symbol()::contains));
    }

    /// The stacks that pass through a wanted frame.
    Profile filtered(Profile profile) {
        return isFiltered() ? profile.select(UnaryOperator.identity(), wanted()) : profile;
    }

    /// The trees that were asked for, by their names in JSON.
    SequencedMap<String, List<CallTree.Line>> trees(Profile whole) {
        var trees = new LinkedHashMap<String, List<CallTree.Line>>();
        if (wantsTrees()) {
            Profile profile = filtered(whole);
            var views = new CallTree(profile, metric(profile, profile.weight()), percentLimit / 100);
            if (tree) {
                trees.put("tree", views.topDown());
            }
            if (callers != null) {
                trees.put("callers", views.callers(named(profile, callers.strip())));
            }
            if (callees != null) {
                trees.put("callees", views.callees(named(profile, callees.strip())));
            }
        }
        return trees;
    }

    /// The function of exactly that name, or else all that have it in their name.
    private static Predicate<Frame> named(Profile profile, String name) {
        Predicate<Frame> exact = frame -> frame.symbol().equals(name);
        return profile.frames().stream().anyMatch(exact)
                ? exact
                : frame -> frame.symbol().contains(name);
    }

    void checkFunctionsExist(List<Profile> profiles) {
        for (String name : Stream.of(callers, callees).filter(Objects::nonNull).toList()) {
            if (profiles.stream()
                    .flatMap(profile -> profile.frames().stream())
                    .noneMatch(frame -> frame.symbol().contains(name.strip()))) {
                throw new CyclescopeException("no function in the recording has '" + name + "' in its name");
            }
        }
    }
}

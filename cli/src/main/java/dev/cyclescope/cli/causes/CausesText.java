package dev.cyclescope.cli.causes;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.CauseGroup;
import dev.cyclescope.measure.SlowIteration;
import dev.cyclescope.measure.Unexplained;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/// Causes, for the terminal.
public final class CausesText {
    private static final int WIDTH = 100;
    private static final int MOST_NAMED = 3;

    private CausesText() {}

    public static Table table(List<CauseGroup> groups) {
        var table =
                new Table("lrrrl").indent(2).row("cause", "iterations", "of excess", "worst", "evidence in the worst");
        for (CauseGroup group : groups) {
            SlowIteration worst = group.worst();
            table.row(
                    group.cause().label(),
                    Units.count(group.iterations()),
                    Text.percent(group.share()),
                    Units.duration((double) worst.nanos()),
                    "#" + worst.iteration() + ": " + worst.evidence().get(group.cause()));
            if (group.kinds().size() > 1) {
                table.row("", "", "", "", "all: " + kinds(group.kinds()));
            }
        }
        return table;
    }

    /// The commonest few, with their counts.
    public static String kinds(Map<String, Long> kinds) {
        return kinds.entrySet().stream()
                        .limit(MOST_NAMED)
                        .map(kind -> Units.count(kind.getValue()) + " " + kind.getKey())
                        .collect(Collectors.joining(", "))
                + (kinds.size() > MOST_NAMED ? ", and others" : "");
    }

    public static String verdict(Unexplained unexplained) {
        var text = new StringJoiner(" ");
        text.add("Ruled out for the unexplained: " + labels(unexplained.ruledOut()) + ".");
        if (!unexplained.differences().isEmpty()) {
            text.add("Against a typical iteration: "
                    + unexplained.differences().stream()
                            .limit(MOST_NAMED)
                            .map(event -> event.event() + " " + Units.count(event.typical()) + " -> "
                                    + Units.count(event.unexplained()))
                            .collect(Collectors.joining(", "))
                    + ".");
        }
        unexplained
                .idleShare()
                .ifPresent(idle -> text.add("They are " + perMillion(unexplained.share())
                        + " iterations in a million; an idle spin had " + perMillion(idle) + "."));
        unexplained.stealNanos().ifPresent(steal -> text.add(steal(steal)));
        if (unexplained.pointsToTheHost()) {
            text.add("The likely cause is the host (a hypervisor, a sibling thread or firmware), not this code.");
        } else if (unexplained.idleShare().isPresent()) {
            text.add("So look at this code's use of caches and branches, and at what shares its core.");
        }
        return text.toString();
    }

    public static String steal(long nanos) {
        return "Steal time was " + (nanos == 0 ? "under 10 ms" : Units.duration((double) nanos)) + ".";
    }

    private static String perMillion(double share) {
        return Units.count((long) Math.ceil(share * 1e6));
    }

    private static String labels(List<Cause> causes) {
        return causes.isEmpty() ? "nothing" : causes.stream().map(Cause::label).collect(Collectors.joining(", "));
    }

    /// What was not watched, and the notes: a sentence each.
    public static List<String> limitSentences(Map<Cause, String> unwatched, List<String> notes) {
        var byReason = new LinkedHashMap<String, List<Cause>>();
        unwatched.forEach((cause, reason) ->
                byReason.computeIfAbsent(reason, _ -> new ArrayList<>()).add(cause));
        var sentences = new ArrayList<String>();
        notes.forEach(note -> sentences.add(note + "."));
        byReason.forEach((reason, causes) -> sentences.add("Not watched: " + labels(causes) + " (" + reason + ")."));
        return sentences;
    }

    public static String limits(Map<Cause, String> unwatched, List<String> notes) {
        return limitSentences(unwatched, notes).stream()
                .map(CausesText::wrapped)
                .collect(Collectors.joining());
    }

    public static String wrapped(String paragraph) {
        return Text.safe(paragraph).replaceAll("(.{1," + WIDTH + "})(?: |$)", "$1\n");
    }
}

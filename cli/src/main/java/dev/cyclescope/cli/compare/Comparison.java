package dev.cyclescope.cli.compare;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.measure.Cause;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/// The result of `compare`, from which each of its outputs is made. Each JVM's run counts as one observation, since
/// the iterations in a run share their compiled code, their memory layout and their moment.
///
/// @param causes in slow iterations per million
record Comparison(
        List<SavedRun> before, List<SavedRun> after, List<Change> statistics, List<Change> causes, List<String> notes) {

    static Comparison of(List<SavedRun> before, List<SavedRun> after) {
        List<SavedRun> all = Stream.concat(before.stream(), after.stream()).toList();
        double clockStep =
                all.stream().mapToDouble(SavedRun::clockStepNanos).max().orElseThrow();
        var leftOut = new LinkedHashSet<String>();
        var statistics = new ArrayList<Change>();
        for (String name : all.stream()
                .flatMap(run -> run.figures().keySet().stream())
                .distinct()
                .toList()) {
            if (all.stream().allMatch(run -> run.figures().containsKey(name))) {
                ToDoubleFunction<SavedRun> figure =
                        run -> requireNonNull(run.figures().get(name));
                statistics.add(change(name, before, after, figure, isTime(name) ? clockStep : 0));
            } else {
                leftOut.add(name.substring(0, name.lastIndexOf('.')));
            }
        }
        var causes = new ArrayList<Change>();
        for (Cause cause : Cause.values()) {
            String name = cause.label();
            if (all.stream().noneMatch(run -> run.slowPerMillion().containsKey(name))) {
                continue;
            }
            if (all.stream().anyMatch(run -> run.unwatched().contains(name))) {
                leftOut.add(name);
            } else {
                causes.add(
                        change(name, before, after, run -> run.slowPerMillion().getOrDefault(name, 0.0), 0));
            }
        }
        var notes = new ArrayList<String>();
        if (!leftOut.isEmpty()) {
            notes.add("Left out, since not every run has them: " + String.join(", ", leftOut));
        }
        if (!statistics.getFirst().shift().isBounded()) {
            notes.add(tooFew(before, after));
        }
        return new Comparison(before, after, statistics, causes, notes);
    }

    static String tooFew(List<SavedRun> before, List<SavedRun> after) {
        return "With " + before.size() + " and " + after.size() + " runs, no change can be told from the difference"
                + " between two JVMs; use 'measure --forks 10', or 4 at the least";
    }

    static boolean isTime(String name) {
        return name.startsWith(SavedRun.TIME + ".");
    }

    private static Change change(
            String name, List<SavedRun> before, List<SavedRun> after, ToDoubleFunction<SavedRun> figure, double step) {
        return Change.of(
                name,
                before.stream().mapToDouble(figure).toArray(),
                after.stream().mapToDouble(figure).toArray(),
                step);
    }

    /// The statistic that a user means by `p99`, `time.p99.9`, `cycles` or `cycles.mean`.
    Optional<Change> statistic(String typed) {
        String name = typed.strip().replaceAll("(?i)p99\\.9$", "p999").replaceAll("(?i)^time\\b", SavedRun.TIME);
        return Stream.of(name, SavedRun.TIME + "." + name, name + ".p50")
                .flatMap(full ->
                        statistics.stream().filter(change -> change.name().equalsIgnoreCase(full)))
                .findFirst();
    }
}

package dev.cyclescope.internal.causes;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A thread's deoptimizations and the JVM's compilations, by our clock, and the slow iterations that they explain.
///
/// A compilation belongs to no thread, so one is evidence only where a stretch of slow iterations ends with it.
public final class JitHistory {
    /// Fewer slow iterations in a row than this could end at a compilation by chance.
    private static final int LEAST_STRETCH = 10;
    /// A stretch goes on past this many iterations that were not slow.
    private static final int MOST_SKIPPED = 2;

    private static final int FEW_STRETCHES = 3;
    /// Against a compilation's falling at the end of a stretch by chance.
    private static final int ODDS = 100;

    private static final Pattern LIBRARY = Pattern.compile("(java|jdk|sun|dev\\.cyclescope)\\.");

    private interface StretchAction {
        void accept(int first, int end);
    }

    private record Deoptimization(String method, String reason) {}

    /// What to say of the iterations up to `lastIteration`.
    record Finding(long lastIteration, String kind, String evidence) {}

    private final NavigableMap<Long, Deoptimization> deoptimizations = new TreeMap<>();
    private final NavigableMap<Long, String> compilations = new TreeMap<>();
    private final NavigableMap<Long, Finding> findings = new TreeMap<>();

    public void deoptimized(long ticks, String method, String reason) {
        // The code that records an iteration runs after it, and is no part of it.
        if (!method.startsWith("dev.cyclescope.internal.measure.")
                && !method.startsWith("dev.cyclescope.internal.causes.")) {
            deoptimizations.put(ticks, new Deoptimization(method, reason));
        }
    }

    public void compiled(long endTicks, String method) {
        compilations.put(endTicks, method);
    }

    /// Decides which of the slow iterations are the JIT's doing.
    ///
    /// @param slackTicks how long before its end is recorded a compilation may come into use
    public void explain(Rows slow, long typicalTicks, long slackTicks) {
        if (deoptimizations.isEmpty() && compilations.isEmpty()) {
            return;
        }
        Row row = slow.newRow();
        var coldLooking = new ArrayList<Long>();
        forEachStretch(slow, (first, end) -> {
            if (looksCold(slow, first, end, typicalTicks, row)) {
                coldLooking.add(row.startTicks);
            }
        });
        // Where such stretches end all the time, some compilation is bound to fall at the end of one.
        boolean rare = coldLooking.size() <= FEW_STRETCHES
                || 2 * slackTicks * coldLooking.size() * ODDS < coldLooking.getLast() - coldLooking.getFirst();
        forEachStretch(slow, (first, end) -> {
            boolean mayBeCold = (rare || slow.iteration(first) == 0) && looksCold(slow, first, end, typicalTicks, row);
            explainStretch(slow, first, end, mayBeCold, slackTicks, row);
        });
    }

    private static void forEachStretch(Rows slow, StretchAction action) {
        for (int first = 0, end; first < slow.size(); first = end) {
            end = first + 1;
            while (end < slow.size() && slow.iteration(end) - slow.iteration(end - 1) <= MOST_SKIPPED + 1) {
                end++;
            }
            action.accept(first, end);
        }
    }

    /// A busy sibling thread also slows a long stretch, but by less than half. It reads the middle one into `row`.
    private static boolean looksCold(Rows slow, int first, int end, long typicalTicks, Row row) {
        boolean fromTheStart = slow.iteration(first) == 0;
        if (!fromTheStart && end - first < LEAST_STRETCH) {
            return false;
        }
        slow.read((first + end) / 2, row);
        return 2 * row.ticks() >= (fromTheStart ? 3 : 4) * typicalTicks;
    }

    private void explainStretch(Rows slow, int first, int end, boolean mayBeCold, long slackTicks, Row row) {
        boolean fromTheStart = slow.iteration(first) == 0;
        slow.read(first, row);
        long startTicks = row.startTicks;
        slow.read(end - 1, row);
        long endTicks = row.startTicks + row.ticks();
        // The first few iterations are slow anyway, with cold caches, so only a compilation among them counts.
        long lateTicks = end - first >= LEAST_STRETCH ? slackTicks : 0;
        Map.Entry<Long, String> compilation = mayBeCold ? compilations.floorEntry(endTicks + lateTicks) : null;
        // New code is first used by the iteration after the one that it arrives in.
        boolean cold = compilation != null
                && compilation.getKey() >= (fromTheStart ? startTicks : row.startTicks - slackTicks);
        Long firstDeoptimization = deoptimizations.ceilingKey(startTicks);
        if (!cold && (firstDeoptimization == null || firstDeoptimization > endTicks)) {
            return;
        }
        String awaited = cold ? mostTelling(startTicks, requireNonNull(compilation)) : "";
        for (int i = first; i < end; i++) {
            slow.read(i, row);
            Map.Entry<Long, Deoptimization> last = deoptimizations.floorEntry(row.startTicks + row.ticks());
            String method = last == null ? "" : last.getValue().method;
            if (last != null && last.getKey() >= row.startTicks) {
                note(row, "deoptimization", method + " was deoptimized (" + last.getValue().reason + ")");
            } else if (cold && row.startTicks < requireNonNull(compilation).getKey()) {
                note(row, "not yet compiled", "ran before " + awaited + " was compiled");
            } else if (last != null && last.getKey() >= startTicks && !recompiled(method, last.getKey(), row)) {
                note(row, "not yet compiled", "ran after " + method + " was deoptimized");
            }
        }
    }

    /// Small library methods are compiled along with the workload's own, which mean more to the reader.
    private String mostTelling(long sinceTicks, Map.Entry<Long, String> last) {
        return compilations
                .subMap(Math.min(sinceTicks, last.getKey()), true, last.getKey(), true)
                .reversed()
                .values()
                .stream()
                .filter(method -> !LIBRARY.matcher(method).lookingAt())
                .findFirst()
                .orElse(last.getValue());
    }

    private boolean recompiled(String method, long sinceTicks, Row row) {
        return compilations.subMap(sinceTicks, row.startTicks).containsValue(method);
    }

    private void note(Row row, String kind, String evidence) {
        Map.Entry<Long, Finding> previous = findings.lastEntry();
        boolean continues = previous != null
                && previous.getValue().lastIteration == row.iteration - 1
                && previous.getValue().evidence.equals(evidence);
        findings.put(
                continues ? requireNonNull(previous).getKey() : row.iteration,
                new Finding(row.iteration, kind, evidence));
    }

    @Nullable
    Finding finding(long iteration) {
        if (findings.isEmpty()) {
            return null;
        }
        Map.Entry<Long, Finding> entry = findings.floorEntry(iteration);
        return entry == null || entry.getValue().lastIteration < iteration ? null : entry.getValue();
    }
}

package dev.cyclescope.internal.causes;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// A thread's deoptimizations and the JVM's compilations, by our clock, and the slow iterations that they explain.
///
/// A compilation belongs to no thread, so one is evidence only where a stretch of slow iterations ends with it.
public final class JitHistory {
    /// Fewer slow iterations in a row than this could end at a compilation by chance.
    private static final int LEAST_STRETCH = 10;
    /// A stretch goes on past this many iterations that were not slow.
    private static final int MOST_SKIPPED = 2;

    private record Deoptimization(String method, String reason) {}

    /// What to say of the iterations up to `lastIteration`.
    record Finding(long lastIteration, String kind, String evidence) {}

    private final NavigableMap<Long, Deoptimization> deoptimizations = new TreeMap<>();
    private final NavigableMap<Long, String> compilations = new TreeMap<>();
    private final NavigableMap<Long, Finding> findings = new TreeMap<>();

    public void deoptimized(long ticks, String method, String reason) {
        deoptimizations.put(ticks, new Deoptimization(method, reason));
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
        for (int first = 0, end; first < slow.size(); first = end) {
            end = first + 1;
            while (end < slow.size() && slow.iteration(end) - slow.iteration(end - 1) <= MOST_SKIPPED + 1) {
                end++;
            }
            slow.read((first + end) / 2, row);
            boolean fromTheStart = slow.iteration(first) == 0;
            // A busy sibling thread also slows a long stretch, but by less than half.
            boolean mayBeCold = fromTheStart
                    ? 2 * row.ticks() >= 3 * typicalTicks
                    : end - first >= LEAST_STRETCH && row.ticks() >= 2 * typicalTicks;
            explainStretch(slow, first, end, mayBeCold, slackTicks, row);
        }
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
        for (int i = first; i < end; i++) {
            slow.read(i, row);
            Map.Entry<Long, Deoptimization> last = deoptimizations.floorEntry(row.startTicks + row.ticks());
            String method = last == null ? "" : last.getValue().method;
            if (last != null && last.getKey() >= row.startTicks) {
                note(row, "deoptimization", method + " was deoptimized (" + last.getValue().reason + ")");
            } else if (cold && row.startTicks < requireNonNull(compilation).getKey()) {
                note(row, "not yet compiled", "ran before " + compilation.getValue() + " was compiled");
            } else if (last != null && last.getKey() >= startTicks && !recompiled(method, last.getKey(), row)) {
                note(row, "not yet compiled", "ran after " + method + " was deoptimized");
            }
        }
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

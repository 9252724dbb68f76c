package dev.cyclescope.internal.pt;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FunctionCounts;
import dev.cyclescope.flow.TracedFunction;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.internal.flow.Callees;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Finds each function's own instructions, calls and time without keeping a stack. A function is called by a call to
/// any of its code, or by a jump from elsewhere to its start.
final class FunctionCounter extends RunCounter implements FlowSink {
    // A run's entry in Graph.hits counts in steps of HIT, above flags that say what its logged target means.
    private static final int MAY_CALL = 1;
    private static final int CALLS = 2;
    private static final int HIT = 4;

    private static final class Sums {
        long instructions;
        long calls;
        long ticks;
    }

    private final Map<TracedFunction, Sums> sums = new HashMap<>();
    /// By tid, where each thread stopped.
    private final Map<Integer, Long> pausedAt = new HashMap<>();

    private @Nullable TracedThread thread;
    private boolean afterGap;

    @Override
    void prepare(Graph graph) {
        long[] summaries = graph.runs.summaries();
        if (graph.hits.length < summaries.length) {
            graph.hits = Arrays.copyOf(graph.hits, summaries.length);
            graph.ticks = Arrays.copyOf(graph.ticks, summaries.length);
        }
        for (; graph.preparedRuns < graph.runs.count(); graph.preparedRuns++) {
            long summary = summaries[graph.preparedRuns];
            long last = graph.runs.items()[Runs.firstItem(summary) + Runs.itemWords(summary) - 1];
            graph.hits[graph.preparedRuns] =
                    (last & Runs.OPEN) == 0 ? 0 : flags(graph.blocks.byNumber()[(int) last]);
        }
    }

    private static int flags(Block block) {
        return switch (block.end()) {
            case INDIRECT_CALL, SYSCALL -> MAY_CALL | CALLS;
            // A retpoline jumps by returning.
            case RETURN -> Callees.isStub(functionOf(block).name()) ? MAY_CALL : 0;
            default -> MAY_CALL;
        };
    }

    private static TracedFunction functionOf(Block block) {
        return requireNonNull(block.function());
    }

    /// Gathers the targets at the start of the same entries, so that no branch depends on the run.
    @Override
    int count(Graph graph, Log log, int start) {
        int[] steps = log.steps;
        long[] values = log.values;
        long[] hits = graph.hits;
        int targets = start;
        int at = start;
        for (; at < log.size && steps[at] != Log.NOTE; at++) {
            long flags = hits[steps[at]] += HIT;
            values[targets] = (values[at] << 1) | ((flags & CALLS) >> 1);
            targets += (int) flags & MAY_CALL;
        }
        graph.targets.countAll(values, start, targets);
        if (log.timed && at > start) {
            time(graph.ticks, log, start, at);
        }
        return at;
    }

    /// A run gets the time since the entry before it. The last also gets that until the next note, unless it is a gap.
    private static void time(long[] ticks, Log log, int start, int end) {
        long[] times = log.times;
        long latest = times[start - 1];
        if (latest == FlowSink.NO_TIME) {
            return;
        }
        for (int at = start; at < end; at++) {
            long now = Math.max(latest, times[at]);
            ticks[log.steps[at]] += now - latest;
            latest = now;
        }
        if (end < log.size && !(log.note(end) instanceof FlowEvent.Gap)) {
            ticks[log.steps[end - 1]] += Math.max(0, times[end] - latest);
        }
        times[end - 1] = latest;
    }

    @Override
    void harvest(Graph graph) {
        var counts = new long[2 * graph.blocks.count()];
        var ticks = new long[graph.blocks.count()];
        for (int run = 0; run < graph.preparedRuns; run++) {
            spread(graph, run, counts, ticks);
        }
        synchronized (this) {
            for (int number = 0; number < ticks.length; number++) {
                if (counts[2 * number] + counts[2 * number + 1] != 0) {
                    add(graph.blocks, number, counts[2 * number], counts[2 * number + 1], ticks[number]);
                }
            }
            graph.targets.forEach((key, count) -> {
                if (key >> 1 != 0) {
                    arrive(graph.blocks, key >> 1, (key & 1) != 0, count);
                }
            });
        }
    }

    /// @param counts two for each block: how often it ran on, and how often it branched
    private static void spread(Graph graph, int run, long[] counts, long[] ticks) {
        long summary = graph.runs.summaries()[run];
        long[] items = graph.runs.items();
        int first = Runs.firstItem(summary);
        ticks[(int) items[first]] += graph.ticks[run];
        for (int item = first; item < first + Runs.itemWords(summary); item++) {
            counts[2 * (int) items[item] + ((items[item] & Runs.TAKEN) == 0 ? 0 : 1)] += graph.hits[run] / HIT;
        }
    }

    private void add(Blocks blocks, int number, long ranOn, long branched, long ticks) {
        Block block = blocks.byNumber()[number];
        TracedFunction function = functionOf(block);
        Sums own = sumsOf(function);
        own.instructions += (ranOn + branched) * block.instructions();
        own.ticks += ticks;
        addTotals(
                (ranOn + branched) * block.instructions(), block.end().branch().isNear() ? branched : 0);
        if (ranOn != 0 && !block.end().takesTip() && !function.contains(block.next())) {
            arrive(blocks, block.next(), false, ranOn);
        }
        boolean isCall = block.end() == BlockEnd.CALL;
        if (branched != 0 && !block.end().takesTip() && (isCall || !function.contains(block.target()))) {
            arrive(blocks, block.target(), isCall, branched);
        }
    }

    private void arrive(Blocks blocks, long target, boolean byCall, long count) {
        TracedFunction function = functionOf(blocks.at(target));
        if (byCall || function.start() == target) {
            sumsOf(function).calls += count;
        }
    }

    private Sums sumsOf(TracedFunction function) {
        return sums.computeIfAbsent(function, _ -> new Sums());
    }

    @Override
    public void thread(TracedThread now, long instructions) {
        thread = now;
    }

    @Override
    public void event(FlowEvent event, long instructions, long time) {
        afterGap |= event instanceof FlowEvent.Gap gap && gap.cause() != FlowEvent.Cause.NOT_RECORDED;
    }

    /// Handlers of interrupts and signals are called by no instruction.
    @Override
    public synchronized void branch(BranchKind kind, long from, long to, long instructions, long time) {
        TracedThread running = requireNonNull(thread);
        if (kind == BranchKind.END) {
            pausedAt.put(running.tid(), from);
        } else if (kind == BranchKind.INTERRUPT) {
            sumsOf(running.code().functionAt(to)).calls++;
        } else if (kind == BranchKind.BEGIN && !afterGap && pausedAt.getOrDefault(running.tid(), 0L) != to) {
            TracedFunction function = running.code().functionAt(to);
            sumsOf(function).calls += function.start() == to ? 1 : 0;
        }
        afterGap = false;
    }

    synchronized FunctionCounts result(Tally tally, TimeScale scale) {
        var entries = new ArrayList<FunctionCounts.Entry>();
        sums.forEach((function, own) -> {
            if (own.instructions != 0 || own.calls != 0) {
                entries.add(new FunctionCounts.Entry(function, own.instructions, own.calls, scale.duration(own.ticks)));
            }
        });
        entries.sort(Comparator.comparingLong(
                        (FunctionCounts.Entry entry) -> entry.function().start())
                .thenComparing(entry -> entry.function().module())
                .thenComparing(entry -> entry.function().name()));
        return new FunctionCounts(List.copyOf(entries), totals(tally));
    }
}

package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.pt.BlockCounts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;

/// Counts runs where they are logged, on any thread, and turns those counts into counts of blocks once per graph.
public final class BlockCounter {
    private record Extent(CodeSpace code, long first, long last, int instructions) {}

    private final List<BlockCounts.Block> blocks = new ArrayList<>();
    private long instructions;
    private long takenBranches;

    /// Counts the runs from `start` on, which must be a note, and leaves only the notes in the log.
    static void absorb(Log log, int start) {
        int kept = start;
        long[] hits = {};
        for (int at = start; at < log.size; at = countRuns(log.steps, at + 1, log.size, hits)) {
            if (log.note(at) instanceof Log.Context context) {
                Graph graph = context.graph();
                if (graph.hits.length < graph.runs.summaries().length) {
                    graph.hits = Arrays.copyOf(graph.hits, graph.runs.summaries().length);
                }
                hits = graph.hits;
            }
            log.move(at, kept++);
        }
        log.size = kept;
    }

    /// Stops at a note.
    private static int countRuns(int[] steps, int start, int end, long[] hits) {
        int at = start;
        for (; at < end && steps[at] != Log.NOTE; at++) {
            hits[steps[at]]++;
        }
        return at;
    }

    synchronized void harvest(Graph graph) {
        var counts = new long[graph.blocks.count()];
        long[] summaries = graph.runs.summaries();
        long[] items = graph.runs.items();
        for (int run = 0; run < graph.hits.length; run++) {
            long summary = summaries[run];
            takenBranches += graph.hits[run] * Runs.takenBranches(summary);
            instructions += graph.hits[run] * Runs.instructions(summary);
            for (int item = 0; item < Runs.itemWords(summary); item++) {
                counts[(int) items[Runs.firstItem(summary) + item]] += graph.hits[run];
            }
        }
        for (int number = 0; number < counts.length; number++) {
            if (counts[number] != 0) {
                Block block = graph.blocks.byNumber()[number];
                blocks.add(new BlockCounts.Block(
                        graph.code, block.first(), block.last(), block.instructions(), counts[number]));
            }
        }
    }

    synchronized BlockCounts result(Tally tally) {
        tally.instructions = instructions;
        tally.takenBranches = takenBranches;
        var merged = new LinkedHashMap<Extent, BlockCounts.Block>();
        blocks.sort((a, b) ->
                a.first() != b.first() ? Long.compareUnsigned(a.first(), b.first()) : Long.compare(a.last(), b.last()));
        for (BlockCounts.Block block : blocks) {
            merged.merge(
                    new Extent(block.code(), block.first(), block.last(), block.instructions()),
                    block,
                    (a, b) -> new BlockCounts.Block(
                            a.code(), a.first(), a.last(), a.instructions(), a.count() + b.count()));
        }
        return new BlockCounts(List.copyOf(merged.values()), tally.totals());
    }
}

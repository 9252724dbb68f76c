package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.pt.BlockCounts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Finds how often each block ran.
final class BlockCounter extends RunCounter {
    private final List<BlockCounts.Block> blocks = new ArrayList<>();

    @Override
    void prepare(Graph graph) {
        if (graph.hits.length < graph.runs.summaries().length) {
            graph.hits = Arrays.copyOf(graph.hits, graph.runs.summaries().length);
        }
    }

    @Override
    int count(Graph graph, Log log, int start) {
        int[] steps = log.steps;
        long[] hits = graph.hits;
        int at = start;
        for (; at < log.size && steps[at] != Log.NOTE; at++) {
            hits[steps[at]]++;
        }
        return at;
    }

    @Override
    synchronized void harvest(Graph graph) {
        var counts = new long[graph.blocks.count()];
        long[] summaries = graph.runs.summaries();
        long[] items = graph.runs.items();
        long instructions = 0;
        long takenBranches = 0;
        for (int run = 0; run < graph.hits.length; run++) {
            long summary = summaries[run];
            takenBranches += graph.hits[run] * Runs.takenBranches(summary);
            instructions += graph.hits[run] * Runs.instructions(summary);
            for (int item = 0; item < Runs.itemWords(summary); item++) {
                counts[(int) items[Runs.firstItem(summary) + item]] += graph.hits[run];
            }
        }
        addTotals(instructions, takenBranches);
        for (int number = 0; number < counts.length; number++) {
            if (counts[number] != 0) {
                Block block = graph.blocks.byNumber()[number];
                blocks.add(new BlockCounts.Block(
                        graph.code, block.first(), block.last(), block.instructions(), counts[number]));
            }
        }
    }

    /// Each thread has found the blocks for itself, so the same one can be there several times.
    synchronized BlockCounts result(Tally tally) {
        var merged = new ArrayList<BlockCounts.Block>();
        blocks.sort(BlockCounter::byAddress);
        int start = 0;
        for (int end = 1; end <= blocks.size(); end++) {
            if (end == blocks.size() || byAddress(blocks.get(start), blocks.get(end)) != 0) {
                merge(blocks.subList(start, end), merged);
                start = end;
            }
        }
        return new BlockCounts(Collections.unmodifiableList(merged), totals(tally));
    }

    private static int byAddress(BlockCounts.Block one, BlockCounts.Block other) {
        int order = Long.compareUnsigned(one.first(), other.first());
        order = order != 0 ? order : Long.compare(one.last(), other.last());
        return order != 0 ? order : Integer.compare(one.instructions(), other.instructions());
    }

    /// Blocks at one address are the same if their code is, which with one process it always is.
    private static void merge(List<BlockCounts.Block> alike, List<BlockCounts.Block> merged) {
        BlockCounts.Block first = alike.getFirst();
        long sum = 0;
        boolean same = true;
        for (BlockCounts.Block block : alike) {
            sum += block.count();
            same &= block.code().equals(first.code());
        }
        if (same) {
            merged.add(like(first, first.code(), sum));
            return;
        }
        var sums = new HashMap<CodeSpace, Long>();
        alike.forEach(block -> sums.merge(block.code(), block.count(), Long::sum));
        sums.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .forEach(entry -> merged.add(like(first, entry.getKey(), entry.getValue())));
    }

    private static BlockCounts.Block like(BlockCounts.Block block, CodeSpace code, long count) {
        return new BlockCounts.Block(code, block.first(), block.last(), block.instructions(), count);
    }
}

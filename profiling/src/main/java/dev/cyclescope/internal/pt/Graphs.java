package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.CodeSpace;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/// One thread's graphs, for each code and mode that it meets. When they outgrow their share of the heap, it starts
/// afresh.
final class Graphs {
    private record Key(CodeSpace code, int bitness) {}

    private final FlowDetail detail;
    private final long budgetBytes;
    private final Consumer<Graph> onRetirement;
    private final Map<Key, Graph> graphs = new HashMap<>();

    Graphs(FlowDetail detail, long budgetBytes, Consumer<Graph> onRetirement) {
        this.detail = detail;
        this.budgetBytes = budgetBytes;
        this.onRetirement = onRetirement;
    }

    Graph of(CodeSpace code, int bitness) {
        return graphs.computeIfAbsent(new Key(code, bitness), _ -> new Graph(code, bitness, detail));
    }

    void retireIfFull() {
        long bytes = 0;
        boolean full = false;
        for (Graph graph : graphs.values()) {
            bytes += graph.bytes();
            full |= graph.isFull();
        }
        if (full || bytes > budgetBytes) {
            retire();
        }
    }

    void retire() {
        graphs.values().forEach(onRetirement);
        graphs.clear();
    }
}

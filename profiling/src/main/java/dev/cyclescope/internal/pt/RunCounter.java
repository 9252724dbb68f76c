package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowTotals;

/// Counts runs where they are logged, on any thread, and makes sense of the counts once for each graph. Only the notes
/// are left to be played in order, so such a pass gains from any number of threads.
abstract sealed class RunCounter permits BlockCounter, FunctionCounter {
    private long instructions;
    private long takenBranches;

    /// Counts the runs from `start` on, which must be a note, and leaves only notes in the log.
    final void absorb(Log log, int start) {
        int kept = start;
        Graph graph = null;
        for (int at = start; at < log.size; ) {
            if (log.note(at) instanceof Log.Context context) {
                graph = context.graph();
                prepare(graph);
            }
            log.move(at++, kept++);
            int end = graph == null ? at : count(graph, log, at);
            if (end > at && log.timed) {
                log.replaceWithNote(end - 1, Log.Tick.ACTIVITY);
                log.move(end - 1, kept++);
            }
            at = end;
        }
        log.size = kept;
    }

    /// Makes room for the graph's new runs.
    abstract void prepare(Graph graph);

    /// Returns the place of the next note, or the end.
    abstract int count(Graph graph, Log log, int start);

    abstract void harvest(Graph graph);

    final synchronized void addTotals(long moreInstructions, long moreBranches) {
        instructions += moreInstructions;
        takenBranches += moreBranches;
    }

    final synchronized FlowTotals totals(Tally tally) {
        tally.instructions = instructions;
        tally.takenBranches = takenBranches;
        return tally.totals();
    }
}

package dev.cyclescope.internal.cpu;

/// What a [Stamp] reads, which is all that its code depends on.
///
/// @param counters how many mapped events it reads
/// @param watched how many words of memory it notes; if there are any, it also notes the CPU
/// @param marksInterrupts whether it raises its first watched word after each interrupt, which needs x86-64
/// @param hybrid whether the thread can move to a core that has fewer counters
public record StampShape(Fence fence, int counters, int watched, boolean marksInterrupts, boolean hybrid) {
    /// What stands between the reads and the instructions around them.
    public enum Fence {
        NONE,
        EXECUTION,
        FULL
    }

    /// Which end of a region a stamp marks. The clock is read nearest to the region, and then the first counter.
    public enum Edge {
        OPENING,
        CLOSING
    }
}

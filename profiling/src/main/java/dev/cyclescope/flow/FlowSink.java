package dev.cyclescope.flow;

/// Receives an execution in order, on one thread. Override what you need:
///
/// ```java
/// decoder.branches(new FlowSink() {
///     public void branch(BranchKind kind, long from, long to, long instructions, long time) { ... }
/// });
/// ```
public interface FlowSink {
    /// The time of what happens before the first timestamp, or in a trace with none.
    long NO_TIME = -1;

    /// What follows ran in this thread, with this code.
    default void thread(TracedThread thread, long instructions) {}

    /// The code that follows is for a mode of 16, 32 or 64 bits. Until this is called, it is 64.
    default void bitness(int bits) {}

    /// @param instructions how many all threads have executed so far, this branch included
    default void branch(BranchKind kind, long from, long to, long instructions, long time) {}

    /// Consecutive instructions, of which only the last may be a branch.
    ///
    /// @param time that of the last
    default void block(long first, long last, int instructions, long time) {}

    default void event(FlowEvent event, long instructions, long time) {}
}

package dev.cyclescope.flow;

/// Receives the calls of one thread. Every entry is matched by an exit, and times never go backwards.
public interface CallSink {
    /// The thread is on another CPU, or has another name.
    default void moved(TracedThread thread) {}

    /// @param called false if control came some other way than through the function's first instruction
    void enter(Callee callee, boolean called, long time);

    void exit(Callee callee, long time);

    /// The innermost function's own work since the last callback.
    ///
    /// @param duration leaves out the time in which the thread was not traced
    /// @param time when the work ended
    default void ran(long instructions, long duration, long time) {}

    default void event(FlowEvent event, long time) {}
}

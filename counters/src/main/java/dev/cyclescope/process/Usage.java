package dev.cyclescope.process;

/// What a child used, together with those of its descendants that were waited for.
///
/// @param elapsedNanos from just before it was started until the wait for it ended
public record Usage(long elapsedNanos, long userNanos, long systemNanos, long contextSwitches) {}

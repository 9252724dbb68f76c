package dev.cyclescope.process;

/// What a child used, together with those of its descendants that were waited for.
public record Usage(long userNanos, long systemNanos, long contextSwitches) {}

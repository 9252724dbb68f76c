package dev.cyclescope.measure;

/// The time or one event over many iterations, net of the overhead.
///
/// @param iterations how many iterations have a value: all, unless the counters were multiplexed
public record Stats(long iterations, long min, long p50, long p99, long p999, long max, double mean) {}

package dev.cyclescope.prefetch;

/// One hardware prefetcher, on the CPUs that were asked about and have it.
///
/// @param register the address of its MSR, in which a set `bit` turns it off
/// @param on a list such as `0-3,8`, as `off` is
/// @param sharedWith the other CPUs that a change on these would affect
public record Prefetcher(
        String name, String description, long register, int bit, String on, String off, String sharedWith) {}

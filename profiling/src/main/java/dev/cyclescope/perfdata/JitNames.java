package dev.cyclescope.perfdata;

import java.lang.foreign.MemorySegment;

/// The names of a process's generated code, kept inside a recording.
///
/// @param since the time from which they take the place of earlier names for the same addresses
/// @param perfMap lines as in `/tmp/perf-PID.map`
public record JitNames(int pid, long since, MemorySegment perfMap) {}

package dev.cyclescope.perfdata;

import java.lang.foreign.MemorySegment;

/// An `AUXTRACE` record with its payload: a piece of one CPU's or one thread's trace.
///
/// @param offset the place of its first byte in all that was written to that AUX area
/// @param reference on x86, the TSC when the recorder copied it
/// @param index tells the AUX areas apart
/// @param tid -1 in a recording by CPU
/// @param cpu -1 in a recording by thread
/// @param data valid until the recording is closed; the recorder pads it with zeros to a multiple of 8 bytes
public record AuxBuffer(long offset, long reference, int index, int tid, int cpu, MemorySegment data) {}

package dev.cyclescope.tracing;

import java.nio.file.Path;
import java.util.List;

/// The trace of one slow iteration.
///
/// @param file also holds what ran just before; the iteration is from `fromNanos` to `toNanos` on its clock
/// @param whole false if it was too long for the buffer, so that its start is missing
/// @param gaps those inside the iteration
/// @param unusual the functions that ran in it and in no typical iteration, longest first
public record SlowTrace(
        long iteration, Path file, long fromNanos, long toNanos, boolean whole, long gaps, List<Function> unusual) {
    /// A function's own work, without its callees'.
    public record Function(String name, String module, long instructions, long nanos) {}
}

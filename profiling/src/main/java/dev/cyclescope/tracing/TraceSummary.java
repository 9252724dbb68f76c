package dev.cyclescope.tracing;

import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/// What a trace got.
///
/// @param bufferBytes the size that each CPU's or thread's buffer was granted; 0 for stepping
/// @param losses how often the trace has a hole: a buffer was full, or stepping lost sight of a thread
/// @param lostRecords records of mappings, threads or sampled branches that found their ring full
/// @param takenBranches known without decoding only for stepping
/// @param notes each way in which it differs from what was asked for, or lacks code or names
public record TraceSummary(
        Path file,
        TraceMechanism mechanism,
        long traceBytes,
        long bufferBytes,
        long losses,
        long lostRecords,
        int snapshots,
        OptionalLong takenBranches,
        List<String> notes) {}

package dev.cyclescope.sampling;

import dev.cyclescope.perfdata.Losses;
import java.nio.file.Path;
import java.util.List;

/// What a recording got.
///
/// @param ringBytes the size of each CPU's ring
/// @param notes each way in which it differs from what was asked for, or lacks names
public record SamplingSummary(
        Path file,
        List<SampledEvent> events,
        long samples,
        long dataBytes,
        Losses losses,
        long ringBytes,
        List<String> notes) {}

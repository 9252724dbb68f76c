package dev.cyclescope.internal.stat;

import dev.cyclescope.process.Child;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Every counter's reading at one moment.
///
/// @param nanos the time since counting began
/// @param finished the command, once it has ended
public record Snapshot(
        List<long[]> readings, long nanos, @Nullable Child finished) {}

package dev.cyclescope.sampling;

import dev.cyclescope.internal.linux.Kernel;
import java.nio.file.Path;

/// Samplers on a kernel of a test's own.
public final class SamplersOn {
    private SamplersOn() {}

    public static Sampler start(Kernel kernel, SamplingOptions options, Target target, Path file) {
        return new Sampler(new Recorder(kernel, options, target, file));
    }
}

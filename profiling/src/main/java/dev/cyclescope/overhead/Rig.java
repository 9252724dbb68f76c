package dev.cyclescope.overhead;

import dev.cyclescope.internal.cpu.WorkLoop;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.sampling.Sampler;
import dev.cyclescope.sampling.SamplingOptions;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.tracing.TraceOptions;
import dev.cyclescope.tracing.Tracer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/// The machine as experiments meet it, so that a test can present one with costs of its own choosing.
class Rig {
    final Kernel kernel;

    Rig(Kernel kernel) {
        this.kernel = kernel;
    }

    Sampler sample(SamplingOptions options, Target target, Path file) {
        return Sampler.start(options, target, file);
    }

    Tracer trace(TraceOptions options, Target target, Path file) {
        return Tracer.start(options, target, file);
    }

    Optional<String> obstacle(TraceOptions options) {
        return Tracer.obstacle(options);
    }

    /// From turns to the nanoseconds that they took.
    LongUnaryOperator loop(WorkLoop.Kind kind) {
        return WorkLoop.of(kernel, kind)::nanos;
    }

    LongUnaryOperator ptWrites(int bits, int cycles) {
        return WorkLoop.ofPtWrites(kernel, bits, cycles)::nanos;
    }
}

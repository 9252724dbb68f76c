package dev.cyclescope.tracing;

import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.measure.Options;
import dev.cyclescope.measure.Run;
import dev.cyclescope.measure.Workload;
import dev.cyclescope.testing.Gcc;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/// A measured loop whose every iteration feeds a [FakeAuxKernel] one of two runs of a program, as pt-synth saw them.
public final class SlowLoop {
    public static final int SLOW_ITERATION = 37;

    private static final String PROGRAM = """
            static volatile long total;
            __attribute__((noipa)) void usual(void) { total++; }
            __attribute__((noipa)) void rehash(void) { for (int i = 0; i < 500; i++) total += i; }
            __attribute__((noipa)) void grow(void) { rehash(); usual(); total--; }
            int main(int argc, char **argv) { (void) argv; usual(); if (argc > 1) grow(); return 0; }
            """;

    public final Synthesized usual;
    public final Synthesized slow;

    private int iteration;

    public SlowLoop() {
        Path program = Gcc.HOST.program(PROGRAM, "-static");
        usual = Synthesized.withoutTimes(program);
        slow = Synthesized.withoutTimes(program, "slow");
    }

    public List<SlowTrace> trace(Path folder, long bufferBytes) {
        FakeAuxKernel kernel = FakeAuxKernel.alderLake();
        List<MemorySegment> usualPieces = usual.pieces();
        List<MemorySegment> slowPieces = slow.pieces();
        iteration = 0;
        Runnable work = () -> {
            boolean isSlow = iteration++ == SLOW_ITERATION;
            LockSupport.parkNanos(isSlow ? 500_000_000 : 100_000);
            for (MemorySegment piece : isSlow ? slowPieces : usualPieces) {
                // The time goes into the PSB+ that each piece begins with.
                kernel.buffer(0).write(piece.asSlice(0, 16));
                kernel.buffer(0).write(new PtPackets().time(Clock.ticks()).toSegment());
                kernel.buffer(0).write(piece.asSlice(16));
            }
            LockSupport.parkNanos(100_000);
        };
        try (var run = Run.open(Workload.of(work), Options.DEFAULT.withEvents());
                var tracer = new SlowTracer(
                        kernel,
                        folder,
                        new TraceOptions().bufferBytes(bufferBytes).leaveJvmsAlone())) {
            kernel.buffer(0).pid = (int) ProcessHandle.current().pid();
            usual.start(kernel.buffer(0));
            run.listen(tracer);
            run.measure(100);
            return tracer.save();
        }
    }
}

package dev.cyclescope.benchmarks;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.tracing.CodeLog;
import dev.cyclescope.internal.tracing.TraceWriter;
import dev.cyclescope.perfdata.AuxBuffer;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.tracing.FakeAuxKernel;
import dev.cyclescope.tracing.PtWrite;
import dev.cyclescope.tracing.TraceOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/// Stepping beside a plain loop of single steps, reading its file beside perf, and how fast the recorder drains.
final class TraceBenchmark {
    private static final String SINGLE_STEPS = """
            #include <sys/ptrace.h>
            #include <sys/wait.h>
            #include <unistd.h>
            int main(int argc, char **argv) {
                int status, child = fork();
                if (!child) { ptrace(PTRACE_TRACEME, 0, 0, 0); execvp(argv[1], argv + 1); _exit(127); }
                while (waitpid(child, &status, 0) > 0 && WIFSTOPPED(status)) ptrace(PTRACE_SINGLESTEP, child, 0, 0);
                return argc < 2 || WEXITSTATUS(status);
            }
            """;

    private static final Path LAUNCHER = Checkout.resolve("cyclescope");
    private static final long DRAINED_BYTES = 1 << 30;
    private static final int PIECE_BYTES = 1 << 20;

    private TraceBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path file = Scratch.folder().resolve("perf.data");
        Path peer = Gcc.HOST.program(SINGLE_STEPS);
        Path text = Scratch.file(
                "text", Files.readString(Checkout.resolve("LICENSE")).substring(0, 2000));
        Outcome.of(LAUNCHER, "--version").output();
        stepping(peer, file, "/bin/true");
        stepping(peer, file, "gzip", "-c", text);
        reading(file);
        reading(repeated(file, 100));
        draining();
        new SideBySide()
                .add("PtWrite.write, " + PtWrite.form(), TraceBenchmark::picosPerWrite)
                .run(3, 5, "ps");
    }

    private static void stepping(Path peer, Path file, Object... command) {
        String ours = "trace --with step -- " + command[0];
        List<Double> medians = List.copyOf(new SideBySide()
                .addCommand("C loop", before(command, peer))
                .addCommand("C loop, both on one CPU", before(command, "taskset", "-c", "0", peer))
                .addCommand(ours, before(command, LAUNCHER, "trace", "--with", "step", "-o", file, "--"))
                .run(0, 3, "ms")
                .values());
        System.out.printf(
                Locale.ROOT,
                "%.1f times as fast as the C loop, and %.1f times as the pinned one%n%n",
                medians.get(0) / medians.get(2),
                medians.get(1) / medians.get(2));
    }

    private static Object[] before(Object[] command, Object... words) {
        return Stream.concat(Stream.of(words), Stream.of(command)).toArray();
    }

    /// The same run many times over, since stepping so far would take minutes.
    private static Path repeated(Path file, int times) {
        Path longer = file.resolveSibling("longer.data");
        try (var data = PerfData.open(file);
                var out = new TraceWriter(longer, data.events())) {
            out.describe(
                    data.auxTraceInfo().orElseThrow(), data.timeConversion().orElseThrow());
            for (Records record = data.sideBandByTime(); record.next(); ) {
                out.writer.write(record.bytes());
            }
            AuxBuffer last = data.auxBuffers().getLast();
            var stream = new TraceWriter.Stream(0, last.tid(), -1);
            for (int i = 0; i < times; i++) {
                data.auxBuffers().forEach(piece -> out.piece(stream, 0, last.reference(), List.of(piece.data())));
            }
            out.finish(Kernel.real(), new CodeLog());
        }
        return longer;
    }

    private static void reading(Path file) {
        System.out.println("A file of " + file.toFile().length() / 1_000_000 + " MB:");
        new SideBySide()
                .addCommand("perf script --itrace=b", "perf", "script", "--itrace=b", "-i", file)
                .addCommand("dump --show branches", LAUNCHER, "dump", "--show", "branches", file)
                .addCommand("perf report --stdio", "perf", "report", "--stdio", "-i", file)
                .addCommand("report", LAUNCHER, "report", file)
                .run(1, 3, "ms");
        System.out.println();
    }

    /// A fake kernel fills the AUX area from another thread, as fast as there is room.
    private static void draining() throws IOException {
        Path file = Files.createTempFile(Path.of("/dev/shm"), "cyclescope", ".data");
        MemorySegment piece = Arena.ofAuto().allocate(PIECE_BYTES).fill((byte) 6);
        try {
            new SideBySide()
                    .add("plain writes to a file in memory", () -> rate(file, () -> writePlainly(file, piece)))
                    .add("the recorder, from a fake AUX area", () -> rate(file, () -> record(file, piece)))
                    .run(1, 5, "GB/s");
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private static double rate(Path file, Runnable work) {
        file.toFile().delete();
        return (double) DRAINED_BYTES / SideBySide.millis(work) / 1e6;
    }

    private static void writePlainly(Path file, MemorySegment piece) {
        try (var out = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            while (out.position() < DRAINED_BYTES) {
                out.write(piece.asByteBuffer());
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void record(Path file, MemorySegment piece) {
        FakeAuxKernel kernel = FakeAuxKernel.skylake();
        try (var tracer = kernel.trace(new TraceOptions().leaveJvmsAlone(), Target.command(List.of("true")), file)) {
            for (long fed = 0; fed < DRAINED_BYTES; fed += PIECE_BYTES) {
                kernel.buffer(0).writeWhenThereIsRoom(piece);
            }
            if (tracer.stop().traceBytes() != DRAINED_BYTES) {
                throw new IllegalStateException("the recorder lost some of the trace");
            }
        }
    }

    private static double picosPerWrite() {
        int calls = 50_000_000;
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            PtWrite.write((long) i);
        }
        return 1e3 * (double) (System.nanoTime() - start) / calls;
    }
}

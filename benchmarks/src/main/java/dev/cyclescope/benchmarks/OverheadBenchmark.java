package dev.cyclescope.benchmarks;

import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.internal.cpu.WorkLoop;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.overhead.Figure;
import dev.cyclescope.overhead.Instrument;
import dev.cyclescope.overhead.Overhead;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Whether `overhead` and `--max-overhead` tell the truth: against perf, against noise, and on other programs.
///
/// Run by itself, the class takes arguments that choose among `perf`, `noise` and `budget`.
final class OverheadBenchmark {
    /// It times itself, so that no recorder's start counts.
    private static final String PROGRAMS = """
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <time.h>
            static int compare(const void *a, const void *b) { return (*(int *) a > *(int *) b) - (*(int *) a < *(int *) b); }
            static int keys[1 << 20];
            int main(int argc, char **argv) {
                struct timespec start, end;
                unsigned long x = argc;
                for (int i = 0; i < 1 << 20; i++) keys[i] = rand();
                clock_gettime(CLOCK_MONOTONIC, &start);
                if (!strcmp(argv[1], "sort")) qsort(keys, 1 << 20, sizeof *keys, compare);
                else for (long i = 0; i < 100000000; i++) x = x * 31 + (x >> 7);
                clock_gettime(CLOCK_MONOTONIC, &end);
                printf("%ld", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
                return !x;
            }
            """;

    private static final Path PROGRAM = Gcc.HOST.program(PROGRAMS);
    private static final Path FILE = Scratch.folder().resolve("perf.data");

    private OverheadBenchmark() {}

    public static void main(String[] arguments) {
        for (String part : arguments.length == 0 ? List.of("perf", "noise", "budget") : List.of(arguments)) {
            switch (part) {
                case "perf" -> againstPerf();
                case "noise" -> againstNoise();
                default -> List.of("hash", "sort").forEach(OverheadBenchmark::withinBudget);
            }
        }
    }

    private static double nanos(String program, Object... recorder) {
        return Double.parseDouble(Outcome.of(Stream.concat(Stream.of(recorder), Stream.of(PROGRAM, program))
                        .toArray())
                .output());
    }

    private static void againstPerf() {
        record Run(double nanos, double samples) {}
        List<Supplier<Run>> arms = Stream.of(1000, 15_000)
                .<Supplier<Run>>map(hertz -> () -> {
                    double nanos = nanos(
                            "hash",
                            "perf",
                            "record",
                            "-N",
                            "-B",
                            "--no-bpf-event",
                            "-e",
                            "cpu-clock",
                            "-F",
                            hertz,
                            "-o",
                            FILE);
                    try (var data = PerfData.open(FILE)) {
                        // Those of the timed part.
                        double kept = (double) data.sampleCount()
                                / (double) (data.sampleCount() + data.losses().lost());
                        return new Run(nanos, kept * hertz * nanos / 1e9);
                    }
                })
                .toList();
        Estimate perfs = Experiment.DEFAULT
                .withRounds(20, 20)
                .run(arms, Run::nanos)
                .estimate(round ->
                        (round.get(1).nanos - round.get(0).nanos) / (round.get(1).samples - round.get(0).samples));
        double ours = new Overhead()
                .events(List.of("cpu-clock"))
                .timeLimit(Duration.ofSeconds(15))
                .measure(List.of(Instrument.SAMPLING))
                .costs()
                .getFirst()
                .nanosPerSample()
                .orElseThrow();
        System.out.printf(
                Locale.ROOT,
                "A sample: %s by perf record at two rates, and %s by overhead (%+.0f%%)%n",
                Figure.NANOS_PER_SAMPLE.format(perfs),
                Figure.NANOS_PER_SAMPLE.format(ours),
                100 * (ours / perfs.value() - 1));
    }

    private static void againstNoise() {
        WorkLoop loop = WorkLoop.of(Kernel.real(), WorkLoop.Kind.MIXED);
        try (var _ = Affinity.pin(Kernel.real(), Affinity.current().length() - 1)) {
            long turns = 12_000_000L * 1_000_000 / loop.nanos(1_000_000);
            for (int percent : List.of(0, 3)) {
                List<Supplier<Long>> arms =
                        List.of(() -> loop.nanos(turns), () -> loop.nanos(turns + turns * percent / 100));
                int runs = percent == 0 ? 40 : 10;
                long found = IntStream.range(0, runs)
                        .mapToObj(_ -> Experiment.DEFAULT
                                .withTolerance(0.003)
                                .withTimeLimit(Duration.ofMillis(percent == 0 ? 600 : 1000))
                                .run(arms, nanos -> nanos))
                        .filter(rounds -> rounds.change(1, nanos -> nanos).excludes(0))
                        .count();
                System.out.printf(
                        Locale.ROOT, "With %d%% more work, %d of %d runs claim a difference%n", percent, found, runs);
            }
        }
    }

    private static void withinBudget(String program) {
        Object[] record = {
            "env",
            "XDG_CACHE_HOME=" + Scratch.folder(),
            Checkout.resolve("cyclescope"),
            "record",
            "--max-overhead",
            "5%",
            "-o",
            FILE
        };
        List<Supplier<Double>> arms = List.of(() -> nanos(program), () -> nanos(program, record));
        Rounds<Double> rounds = Experiment.DEFAULT
                .withTimeLimit(Duration.ofSeconds(20))
                .withRounds(20, 100)
                .run(arms, nanos -> nanos);
        System.out.println("--max-overhead 5% slows " + program + " by "
                + Figure.SLOWDOWN.format(rounds.change(1, nanos -> nanos)));
    }
}

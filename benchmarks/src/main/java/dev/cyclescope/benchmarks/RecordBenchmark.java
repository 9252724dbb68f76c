package dev.cyclescope.benchmarks;

import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/// How much `record` and `perf record` slow a program that keeps every CPU busy, and how many samples each loses.
final class RecordBenchmark {
    /// It times itself and its parent, so that neither recorder's own start counts. Its call chains are 60 deep.
    private static final String PROGRAM = """
            #include <stdio.h>
            #include <sys/wait.h>
            #include <time.h>
            #include <unistd.h>
            __attribute__((noipa)) static long descend(int depth, unsigned long x) {
                if (depth) return descend(depth - 1, x) ^ depth;
                for (long i = 0; i < 250000000; i++) x = x * 31 + (x >> 7);
                return x;
            }
            static double now(clockid_t clock) {
                struct timespec t;
                clock_gettime(clock, &t);
                return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
            }
            int main(void) {
                clockid_t recorder;
                clock_getcpuclockid(getppid(), &recorder);
                double used = now(recorder), start = now(CLOCK_MONOTONIC);
                for (long i = sysconf(_SC_NPROCESSORS_ONLN); i; i--) if (!fork()) _exit(descend(60, i) & 0);
                while (wait(NULL) > 0) {}
                printf("%f %f", now(CLOCK_MONOTONIC) - start, now(recorder) - used);
            }
            """;

    private record Run(double millis, double recorderMillis, long lost) {
        static Run of(String output, long lost) {
            String[] times = output.split(" ", -1);
            return new Run(Double.parseDouble(times[0]), Double.parseDouble(times[1]), lost);
        }
    }

    private RecordBenchmark() {}

    public static void main(String[] arguments) {
        Path program = Gcc.HOST.program(PROGRAM, "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls");
        for (String settings : List.of("-F 4000", "-g -F 30000", "-g -F 30000 -m 128", "-g -F 30000 -m 8")) {
            List<Supplier<Run>> arms = List.of(
                    () -> record(List.of("perf", "record", "-N", "-B", "--no-bpf-event"), settings, program),
                    () -> record(List.of(Checkout.resolve("cyclescope").toString(), "record"), settings, program),
                    () -> Run.of(Outcome.of(program).output(), 0));
            Rounds<Run> rounds = Experiment.DEFAULT.withRounds(30, 30).run(arms, Run::millis);
            Estimate change = rounds.change(1, Run::millis);
            System.out.printf(
                    Locale.ROOT,
                    "%-20s alone %.0f ms, under perf %.0f ms, under record %.0f ms: %+.1f%% (%+.1f to %+.1f at 99%%);"
                            + " CPU time: perf %.1f ms, record %.1f ms; lost in %d runs: perf %d, record %d%n",
                    settings,
                    rounds.centre(2, Run::millis).value(),
                    rounds.centre(0, Run::millis).value(),
                    rounds.centre(1, Run::millis).value(),
                    100 * change.value(),
                    100 * change.low(),
                    100 * change.high(),
                    rounds.centre(0, Run::recorderMillis).value(),
                    rounds.centre(1, Run::recorderMillis).value(),
                    rounds.size(),
                    rounds.of(0).stream().mapToLong(Run::lost).sum(),
                    rounds.of(1).stream().mapToLong(Run::lost).sum());
        }
    }

    private static Run record(List<String> recorder, String settings, Path program) {
        Path file = Scratch.folder().resolve("perf.data");
        var command = new ArrayList<>(recorder);
        command.addAll(List.of(settings.split(" ", -1)));
        command.addAll(List.of("-e", "cpu-clock", "-o", file.toString(), program.toString()));
        String output = Outcome.of(command).output();
        try (var data = PerfData.open(file)) {
            return Run.of(output, data.losses().lost());
        } finally {
            var _ = file.toFile().delete();
        }
    }
}

package dev.cyclescope.benchmarks;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/// Measures contenders in turn, round after round, so that a change in the machine's speed meets them all.
final class SideBySide {
    private final Map<String, DoubleSupplier> contenders = new LinkedHashMap<>();

    /// `trial` returns its own figure.
    SideBySide add(String name, DoubleSupplier trial) {
        contenders.put(name, trial);
        return this;
    }

    /// The figure is the milliseconds that `work` takes.
    SideBySide addTimed(String name, Runnable work) {
        return add(name, () -> millis(work));
    }

    static double millis(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (double) (System.nanoTime() - start) / 1e6;
    }

    /// The figure is the milliseconds that the whole command takes, with its output discarded.
    SideBySide addCommand(String name, Object... command) {
        var builder = new ProcessBuilder(Stream.of(command).map(String::valueOf).toList())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        return addTimed(name, () -> {
            try {
                int status = builder.start().waitFor();
                if (status != 0) {
                    throw new IllegalStateException(builder.command() + " exited with " + status);
                }
            } catch (IOException | InterruptedException failure) {
                throw new IllegalStateException(failure);
            }
        });
    }

    /// Runs the contenders so far for at least this long, so that the JIT has finished with them.
    void warmUp(Duration least) {
        for (long start = System.nanoTime(); System.nanoTime() - start < least.toNanos(); ) {
            for (DoubleSupplier trial : contenders.values()) {
                var _ = trial.getAsDouble();
            }
        }
    }

    /// Prints each contender's median and range, and returns the medians.
    Map<String, Double> run(int unmeasuredRounds, int rounds, String unit) {
        var figures = new LinkedHashMap<String, double[]>();
        for (int round = -unmeasuredRounds; round < rounds; round++) {
            for (var contender : contenders.entrySet()) {
                figures.computeIfAbsent(contender.getKey(), _ -> new double[rounds])[Math.max(0, round)] =
                        contender.getValue().getAsDouble();
            }
        }
        var medians = new LinkedHashMap<String, Double>();
        figures.forEach((name, values) -> {
            Arrays.sort(values);
            medians.put(name, values[rounds / 2]);
            System.out.printf(
                    Locale.ROOT,
                    "%-58s %10.1f %s  (%.1f to %.1f)%n",
                    name,
                    values[rounds / 2],
                    unit,
                    values[0],
                    values[rounds - 1]);
        });
        return medians;
    }
}

package dev.cyclescope.benchmarks;

import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import dev.cyclescope.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/// How often `compare --fail-over 5%` fails unchanged code, and how often it catches a planted 10% slowdown.
///
/// Each set of forks is compared with the one before it.
public final class CompareBenchmark {
    private static final int UNCHANGED_TRIALS = 40;
    private static final int SLOWED_TRIALS = 10;
    private static final int FORKS = 5;

    private CompareBenchmark() {}

    public static void main(String[] arguments) {
        Path workload = Scratch.file("Chain.java", """
                public class Chain implements java.util.function.LongSupplier {
                    final int turns = Integer.getInteger("turns");
                    long state = 1;
                    public long getAsLong() {
                        for (int turn = 0; turn < turns; turn++) state = state * 6364136223846793005L ^ state >>> 17;
                        return state;
                    }
                }
                """);
        int passed = 0;
        int caught = 0;
        Path before = measure(workload, 2000);
        for (int trial = 0; trial < UNCHANGED_TRIALS; trial++) {
            Path after = measure(workload, 2000);
            passed += fails(before, after) ? 0 : 1;
            if (trial % (UNCHANGED_TRIALS / SLOWED_TRIALS) == 0) {
                caught += fails(after, measure(workload, 2200)) ? 1 : 0;
            }
            before = after;
        }
        System.out.println("With " + FORKS + " forks a side, unchanged code passed " + passed + " of "
                + UNCHANGED_TRIALS + " trials, and 10% more work was caught in " + caught + " of " + SLOWED_TRIALS);
    }

    /// As an ordinary user, whose JVMs have no tracepoints to close.
    private static Path measure(Path workload, int turns) {
        List<String> command = Stream.of(
                        Checkout.resolve("cyclescope"),
                        "measure",
                        workload,
                        "-J-Dturns=" + turns,
                        "-n",
                        20_000,
                        "--forks",
                        FORKS,
                        "--json")
                .map(String::valueOf)
                .toList();
        Outcome.of(command.getFirst(), "--version").output();
        return Scratch.file(
                "runs.json", Outcome.of(Sandbox.unprivileged(command)).output());
    }

    private static boolean fails(Path before, Path after) {
        Outcome outcome = Outcome.of(Checkout.resolve("cyclescope"), "compare", before, after, "--fail-over", "5%");
        if (outcome.status() != 0 && !outcome.err().contains("over the limit")) {
            throw new IllegalStateException(outcome.err());
        }
        return outcome.status() != 0;
    }
}

package dev.cyclescope.benchmarks;

import dev.cyclescope.measure.Options;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.Run;
import dev.cyclescope.measure.Workload;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/// The analysis of a long run, beside sorting as many random longs, in a 1 GB heap.
public final class AnalysisBenchmark {
    private static final int ITERATIONS = 20_000_000;

    private AnalysisBenchmark() {}

    public static void main(String[] arguments) {
        var random = new SplittableRandom(1);
        compare("a steady workload", random::nextLong);
        compare("one with every tenth iteration slow", () -> {
            long sum = 0;
            for (int left = random.nextInt(10) == 0 ? 100 + random.nextInt(400) : 5; left > 0; left--) {
                sum = sum * 31 + random.nextLong();
            }
            return sum;
        });
    }

    private static void compare(String name, LongSupplier workload) {
        try (var run = Run.open(Workload.ofLong(workload), Options.DEFAULT)) {
            run.warmUp();
            Report report = run.measure(ITERATIONS).report();
            System.out.printf(
                    Locale.ROOT,
                    "%,d iterations of %s; %,d were slow%n",
                    report.iterations(),
                    name,
                    report.slowIterations());
            List<Double> millis = List.copyOf(new SideBySide()
                    .add("Arrays.sort", () -> {
                        long[] values =
                                new SplittableRandom(2).longs(ITERATIONS).toArray();
                        return SideBySide.millis(() -> Arrays.sort(values));
                    })
                    .addTimed("analysis", run::resultsSoFar)
                    .run(0, 5, "ms")
                    .values());
            System.out.printf(
                    Locale.ROOT, "The analysis takes %.2f of the sort's time.%n%n", millis.get(1) / millis.get(0));
        }
    }
}

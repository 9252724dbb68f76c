package dev.cyclescope.benchmarks;

import dev.cyclescope.leaks.Leaks;
import java.io.IOException;

/// What the process has gained after each of the library's resources has been opened and closed 100,000 times.
///
/// The arguments name the resources; by default all.
public final class LeakBenchmark {
    private LeakBenchmark() {}

    public static void main(String[] resources) throws IOException, InterruptedException {
        int status = new ProcessBuilder(Leaks.command(100_000, resources))
                .inheritIO()
                .start()
                .waitFor();
        if (status != 0) {
            throw new IllegalStateException("it ended with status " + status);
        }
    }
}

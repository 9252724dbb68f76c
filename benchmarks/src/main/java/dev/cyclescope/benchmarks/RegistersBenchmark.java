package dev.cyclescope.benchmarks;

import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/// How planning register writes grows with the CPUs, as dry runs; and what a shared cache line costs two threads.
final class RegistersBenchmark {
    private static final String EVENTS =
            "cycles,instructions,ref-cycles,IDQ.MS_UOPS,L2_RQSTS.ALL_PF,MEM_LOAD_RETIRED.L1_HIT";

    private RegistersBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path launcher = Checkout.resolve("cyclescope");
        var plans = new SideBySide();
        for (int cpus : new int[] {1, 256, 2560}) {
            plans.addCommand(
                    "msr program --dry-run, 6 events, CPUs: " + cpus,
                    launcher,
                    "msr",
                    "program",
                    "--dry-run",
                    "--cpu-id=GenuineIntel-6-55-4",
                    "-C0-" + (cpus - 1),
                    "-e",
                    EVENTS);
        }
        plans.run(1, 5, "ms");

        Path library = Gcc.HOST.library(Files.readString(Checkout.resolve("examples/false_sharing.c")));
        for (String sibling : List.of("same_line", "own_line")) {
            System.out.print(Outcome.of(
                            launcher,
                            "measure",
                            library + ":first",
                            "--sibling",
                            library + ":" + sibling,
                            "--sibling-cpu",
                            1)
                    .output());
        }
    }
}

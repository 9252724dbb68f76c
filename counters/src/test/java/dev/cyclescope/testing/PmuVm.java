package dev.cyclescope.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// Runs commands under `tools/pmu-vm`: a real arm64 kernel, with an emulated PMU that counts instructions exactly.
public final class PmuVm {
    public static final String COUNTERS_64_BIT = "max,pauth=off";
    public static final String COUNTERS_32_BIT = "cortex-a57";

    private PmuVm() {}

    /// The guest's working directory. Put what a command needs here, and name it by a relative path.
    public static Path folder() {
        return Jvm.classPathCopy();
    }

    /// A guest command line like that of [Jvm#command].
    public static List<String> java(Object... words) {
        return Jvm.command("java", "lib/*", words);
    }

    public static Outcome run(String cpu, List<String> command) {
        var line = new ArrayList<>(List.of(
                Checkout.resolve("tools/pmu-vm/pmu-vm").toString(), "--dir", folder().toString(), "--cpu", cpu, "--"));
        line.addAll(command);
        return Outcome.of(line);
    }
}

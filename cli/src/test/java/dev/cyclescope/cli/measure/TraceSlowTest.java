package dev.cyclescope.cli.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.tracing.SlowLoop;
import dev.cyclescope.tracing.TraceMechanism;
import dev.cyclescope.tracing.TraceOptions;
import dev.cyclescope.tracing.Tracer;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;

@EnabledOnOs(architectures = "amd64")
class TraceSlowTest {
    private final Path folder = Scratch.folder().resolve("slow");

    private static boolean hasPt() {
        return Tracer.obstacle(new TraceOptions().with(TraceMechanism.PT)).isEmpty();
    }

    private Outcome measure() {
        return Cli.run("measure", Checkout.resolve("examples/MatrixMultiply.java"), "-n", 100, "--trace-slow", folder);
    }

    @Test
    void showsTheUnusualFunctionsAndACommandThatReportsOnTheIteration() {
        var traced = new TracedIterations(
                new SlowLoop()
                        .trace(folder, 32 << 10).stream()
                                .filter(trace -> trace.iteration() == SlowLoop.SLOW_ITERATION)
                                .toList(),
                List.of());
        var json = new ByteArrayOutputStream();
        Json.writeObject(json, traced::writeJson);

        assertThat(traced.text())
                .contains("Iteration 37 took", "rehash", "grow")
                .doesNotContain("usual");
        assertThat(Cli.json(json.toString(StandardCharsets.UTF_8))
                        .at("/traces/0/unusual_functions")
                        .findValuesAsString("symbol"))
                .containsExactlyInAnyOrder("rehash", "grow");
        String command = traced.text()
                .lines()
                .filter(line -> line.contains("cyclescope report"))
                .findFirst()
                .orElseThrow();
        assertThat(Cli.runHere((Object[]) command.replace("  cyclescope ", "").split(" ", -1))
                        .output())
                .contains("rehash");
    }

    @Test
    void refusesWithoutPtAndSaysWhy() {
        assumeTrue(!hasPt(), "this machine has Intel PT");

        Outcome outcome = measure();

        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).matches("cyclescope: cannot trace slow iterations with Intel PT: .+\n");
        assertThat(folder).doesNotExist();
    }

    @Test
    void tracesOnRealHardware() {
        assumeTrue(hasPt(), "this machine has no Intel PT");

        assertThat(measure().output()).contains("cyclescope report --time");
        assertThat(folder).isDirectoryContaining("glob:**/slow-*.data");
    }
}

package dev.cyclescope.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.testing.Steady;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/// Runs each file of `examples` as docs/recipes.md says to. One that needs hardware must say so where it is absent.
@Steady
class ExamplesTest {
    static Stream<Path> programs() throws IOException {
        try (var files = Files.list(Checkout.resolve("examples"))) {
            return files
                    .filter(file -> contentOf(file.toFile()).contains("static void main("))
                    .sorted()
                    .toList()
                    .stream();
        }
    }

    @ParameterizedTest
    @MethodSource("programs")
    void aProgramEndsWellAndSaysSomething(Path source) {
        Outcome outcome = Outcome.of(Jvm.command("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", source));
        assertThat(outcome.output()).isNotBlank().doesNotContain("Exception");
        assertThat(outcome.err()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"checksum.c, checksum, fill", "one_load.c, near, link_lines", "one_load.c, far, link_lines"})
    void aCFunctionIsMeasured(String file, String function, String setUp) {
        Path library = Gcc.HOST.library(example(file));
        String json = Cli.run("measure", library + ":" + function, "--setup", setUp, "-n", "1000", "--json")
                .output();
        assertThat(Cli.json(json).get("iterations").asInt()).isEqualTo(1000);
    }

    @Test
    void theAllocatingWorkloadMeetsTheCollector() {
        assertThat(Cli.run("measure", Checkout.resolve("examples/CacheFill.java"), "-n", "200k", "-J-Xmn16m")
                        .output())
                .contains("safepoint");
    }

    @Test
    void theHeaderCountsMoreForALoopThanForNothing() {
        Path header = Scratch.file(
                "counters.h", Cli.runHere("events", "snippet", "task-clock").output());
        Path program = Gcc.HOST.program(example("own_rdpmc.c"), "-I" + header.getParent());
        // The least of a few runs, since an interrupt can land in either region.
        List<String> lines = Stream.generate(() -> Outcome.of(program).output())
                .limit(5)
                .flatMap(String::lines)
                .toList();
        assertThat(least(lines, "100000 turns:")).isGreaterThan(least(lines, "0 turns:") + 10_000);
    }

    private static long least(List<String> lines, String label) {
        return lines.stream()
                .map(String::strip)
                .filter(line -> line.startsWith(label))
                .mapToLong(line -> Long.parseLong(line.substring(label.length()).strip()))
                .min()
                .orElseThrow();
    }

    private static String example(String name) {
        return contentOf(Checkout.resolve("examples/" + name).toFile());
    }
}

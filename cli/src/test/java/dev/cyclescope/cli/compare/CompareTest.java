package dev.cyclescope.cli.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CompareTest {
    /// What version 1 of the format must always hold for `compare`.
    private static String run(int medianNanos, int instructions, int faulting) {
        return """
            {"format": "cyclescope-measure", "format_version": 1, "workload": "W\\u001b.java", "iterations": 1000,
             "clock_step_nanos": 10.0,
             "stats": {"nanos": {"min": 1, "p50": %d, "p99": 9000, "p999": 9000, "max": 9000, "mean": 1.5},
                       "instructions:u": {"min": 0, "p50": %d, "p99": 0, "p999": 0, "max": 0, "mean": 0}},
             "causes": [{"cause": "page-fault", "iterations": %d}], "unwatched": {}, "slow": [{"iteration": 1}]}
            """.formatted(medianNanos, instructions, faulting);
    }

    private static String runs(int count, int medianNanos, int instructions) {
        return IntStream.range(0, count)
                .mapToObj(run -> run(medianNanos + run, instructions, instructions + run))
                .collect(Collectors.joining());
    }

    private static Outcome compare(String before, String after, Object... options) {
        return Cli.runHere(Stream.concat(
                        Stream.of("compare", Scratch.file("a.json", before), Scratch.file("b.json", after)),
                        Stream.of(options))
                .toArray());
    }

    @ParameterizedTest
    @CsvSource({"1000, 0", "1030, 0", "1100, 1", "500, 0"})
    void failsOnlyOnARiseOverTheLimit(int medianNanos, int status) {
        Outcome outcome = compare(runs(5, 1000, 0), runs(5, medianNanos, 0), "--fail-over", "5 %");
        assertThat(outcome.status()).isEqualTo(status);
        assertThat(outcome.out()).contains("W\\x1b.java, 5 runs");
    }

    @Test
    void reportsEachStatisticAndCauseWithItsInterval() {
        JsonNode result =
                Cli.json(compare(runs(5, 998, 0), runs(5, 1098, 20), "--json").output());
        assertThat(result.at("/stats/nanos.p50/change/value").asDouble()).isEqualTo(0.1);
        assertThat(result.at("/stats/nanos.p50/shift/low").asDouble()).isEqualTo(100 - 3 - 10);
        assertThat(result.at("/stats/nanos.p99/verdict").asString()).isEqualTo("within noise");
        assertThat(result.at("/stats/instructions:u.p50").has("change")).isFalse();
        assertThat(result.at("/slow_per_million/page-fault/shift/value").asDouble())
                .isEqualTo(20_000);
        assertThat(result.at("/slow_per_million/page-fault/verdict").asString()).isEqualTo("higher");
    }

    @Test
    void gatesOnTheStatisticThatIsNamed() {
        assertThat(compare(
                                runs(4, 1000, 100),
                                runs(4, 1000, 110),
                                "--fail-over",
                                "5%",
                                "--stat",
                                "P99.9",
                                "--stat",
                                "Instructions:U")
                        .err())
                .isEqualTo(
                        "cyclescope: instructions:u p50 changed by +10.0% (+10.0% to +10.0%), which is over the limit of 5.0%\n");
    }

    @Test
    void oneStepOfTheClockIsNoChange() {
        assertThat(compare(runs(6, 20, 0), runs(6, 30, 0), "--fail-over", "5%").status())
                .isZero();
    }

    @Test
    void oneRunASideShowsNothing() {
        assertThat(compare(runs(1, 1000, 0), runs(1, 5000, 0)).output())
                .contains("too few runs")
                .doesNotContain("higher");
        assertThat(compare(runs(1, 1000, 0), runs(1, 1000, 0), "--fail-over", "5%")
                        .err())
                .contains("cannot judge");
    }

    @Test
    void readsFilesAsWindowsSavesThem() throws IOException {
        Path saved = Files.writeString(
                Scratch.folder().resolve("a.json"),
                "\ufeff" + runs(4, 1000, 0).replace("\n", "\r\n\r\n"),
                StandardCharsets.UTF_16LE);
        assertThat(Cli.runHere("compare", saved, saved).output())
                .isEqualTo(
                        compare("\ufeff" + runs(4, 1000, 0), runs(4, 1000, 0)).output());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"format_version\": 1 | \"format_version\": 2 | newer cyclescope",
                "cyclescope-measure | cyclescope-jitter | its format is cyclescope-jitter",
                "\"nanos\" | \"time\" | : 'nanos' is missing",
                "1.5 | 1e999 | its 'mean' is Infinity",
                "1}]} | 1 | at line",
            })
    void namesTheFileAndWhatIsWrongWithIt(String from, String to, String cause) {
        Outcome outcome = compare(runs(1, 1, 1), runs(1, 1, 1).replace(from, to));
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.err()).contains("b.json", cause);
    }

    @Test
    void comparesWhatMeasureSavesOfItsForks() {
        Path library = Gcc.HOST.library("""
                #include <stdio.h>
                #include <unistd.h>
                void pid(void) { printf("%d\\n", getpid()); }
                void quick(void) { usleep(100); }
                void slow(void) { usleep(50000); }
                """);
        Outcome quick = Cli.run(
                "measure", library + ":quick", "--setup", "pid", "-n", 5, "--warmup", 0, "--forks", 2, "--json");
        assertThat(quick.err().lines().distinct()).hasSize(2);
        assertThat(Cli.json(quick.output()).at("/forks/1/iterations").asInt()).isEqualTo(5);
        String slow = Cli.run("measure", library + ":slow", "-n", 3, "--warmup", 0, "--json")
                .output();
        assertThat(compare(quick.out().repeat(2), slow.repeat(4), "--fail-over", "5%")
                        .err())
                .contains("over the limit");
        assertThat(Cli.run("measure", library + ":quick", "-n", 5, "--warmup", 0, "--forks", 2)
                        .output())
                .contains("5 iterations", "fork 2", "shown above");
        assertThat(Cli.runHere("measure", library + ":quick", "--forks", 2, "--csv", "rows.csv")
                        .err())
                .contains("%p");
    }
}

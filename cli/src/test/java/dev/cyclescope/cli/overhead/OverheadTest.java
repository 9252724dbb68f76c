package dev.cyclescope.cli.overhead;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// With the real kernel. How well the figures agree with perf is for the benchmark, since a busy machine blurs them.
class OverheadTest {
    private final Path folder = Scratch.folder();

    private static JsonNode overhead(Object... arguments) {
        return Cli.json(
                Cli.run(Stream.concat(Stream.of("overhead", "--json", "--time-limit", "0s"), Stream.of(arguments))
                                .toArray())
                        .output());
    }

    @Test
    void givesEachPointInEveryForm() throws IOException {
        JsonNode json = overhead(
                "Sampling,read",
                "-e",
                "cpu-clock",
                "-c",
                "1M, 50k",
                "--csv",
                folder.resolve("c"),
                "--html",
                folder.resolve("h"));
        assertThat(json.get("kernel").asString()).isEqualTo(System.getProperty("os.version"));
        assertThat(json.get("mechanisms").valueStream())
                .map(one -> one.get("name").asString() + " " + one.get("status").asString())
                .containsExactly("sampling measured", "read measured");
        assertThat(json.at("/mechanisms/0/nanos_per_sample").isNumber()).isTrue();
        assertThat(json.at("/mechanisms/0/series")).hasSize(6).allSatisfy(series -> {
            assertThat(series.get("points").valueStream())
                    .map(point -> point.get("period").asLong())
                    .containsExactly(1_000_000L, 50_000L);
            assertThat(series.at("/points/1/samples_per_second").asLong()).isBetween(500L, 30_000L);
            assertThat(series.get("advice").asString()).endsWith(".");
        });
        JsonNode reads = json.at("/mechanisms/1/series/0/points");
        assertThat(reads.at("/0/nanos_per_read/value").asDouble())
                .as("an unfenced read, against the last system call")
                .isLessThan(
                        reads.get(reads.size() - 1).at("/nanos_per_read/value").asDouble());

        List<String> rows = Files.readAllLines(folder.resolve("c"));
        assertThat(rows)
                .hasSize(1 + 12 + reads.size() + 1)
                .map(row -> row.replaceAll("\".*\"", "").split(",", -1).length)
                .containsOnly(rows.getFirst().split(",").length);
        assertThat(Files.readString(folder.resolve("h")))
                .contains("cpu-clock with call chains, memory loop", "\"shape\":\"LINE\"");
    }

    @Test
    void stepsTheLoopsAndListsWhatIsMissingWithoutAFigure() {
        JsonNode mechanisms = overhead("step", "ptwrite").get("mechanisms");
        JsonNode doctor = Cli.json(Cli.runHere("doctor", "--json").out()).at("/mechanisms/ptwrite");
        if (!doctor.get("works").asBoolean()) {
            assertThat(mechanisms.get(1).propertyNames()).containsExactly("name", "status", "reason");
            assertThat(doctor.toString()).contains(mechanisms.at("/1/reason").asString());
        }
        if (System.getProperty("os.arch").equals("amd64")) {
            // Besides the loop's own, there are 32 calls down and back.
            assertThat(mechanisms.at("/0/series").valueStream())
                    .map(series -> series.at("/points/0/taken_branches").asInt())
                    .containsExactly(4066, 2066, 4066);
            assertThat(mechanisms.at("/0/series/0/points/0/slowdown/low").asDouble())
                    .isGreaterThan(100);
        }
    }

    @Test
    void aCommandRunsPinnedWithItsOutputDiscarded() throws IOException {
        Path log = folder.resolve("log");
        JsonNode json = overhead(
                "sampling",
                "-e",
                "page-faults",
                "-c",
                "1",
                "--",
                "sh",
                "-c",
                "echo noise; sleep 0.1; grep Cpus_allowed_list /proc/$$/status >>$0",
                log);
        assertThat(json.at("/mechanisms/0/series/0/advice").asString()).contains("too few rounds");
        assertThat(Files.readAllLines(log))
                .hasSize(4)
                .containsOnly("Cpus_allowed_list:\t" + json.at("/settings/cpus/0"));
        assertThat(Cli.run("overhead", "sampling", "--", "false").err()).contains("'false' ended with status 1");
    }

    @Test
    void withoutPerfEventsSamplingIsUnavailable() {
        assertThat(Outcome.of(Sandbox.withoutPerfEvents(Cli.command("overhead", "sampling")))
                        .output())
                .containsPattern("sampling: unavailable, since .*seccomp");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pebs", "read -c 1000", "-c 100,000", "-c 0", "--json --csv -", "--time-limit 5"})
    void badUsageIsRefused(String arguments) {
        assertThat(Cli.runHere((Object[]) ("overhead " + arguments).split(" ")).status())
                .isEqualTo(2);
    }

    private JsonNode record(String rate) {
        var command = new ProcessBuilder(Cli.command(
                "record",
                "--json",
                rate,
                "-e",
                "cpu-clock",
                "-o",
                folder.resolve("perf.data"),
                "sh",
                "-c",
                "head -c 50M /dev/zero | cksum"));
        command.environment().put("XDG_CACHE_HOME", folder.toString());
        return Cli.json(Outcome.of(command, _ -> {}).err());
    }

    @Test
    void recordTakesItsRateAndItsEstimateFromTheCachedCalibration() throws IOException {
        record("--max-overhead=5%");
        Path cache = folder.resolve("cyclescope/sample-costs")
                .toFile()
                .listFiles()[0]
                .toPath();
        Files.write(cache, List.of(Files.readAllLines(cache).getFirst(), "2000", "1900", "2100", "ns"));
        JsonNode summary = record("--max-overhead=2 %");
        // Samples of 2 us, for 70% of the budget.
        assertThat(summary.at("/events/0/frequency").asDouble()).isCloseTo(0.014 / 1.014 / 2e-6, withinPercentage(0.1));
        assertThat(summary.at("/estimated_cost/nanos").asDouble())
                .isCloseTo(2000 * summary.get("samples").asDouble(), withinPercentage(1));
        Files.write(cache, List.of(Files.readAllLines(cache).getFirst(), "123456", "-159000", "305000", "ns"));
        assertThat(record("-F999").at("/estimated_cost/nanos_per_sample").toString())
                .as("noise is not reused")
                .doesNotStartWith("123456.");
        assertThat(Cli.runHere("record", "--max-overhead", "2%", "-F", "99", "true")
                        .status())
                .isEqualTo(2);
    }
}

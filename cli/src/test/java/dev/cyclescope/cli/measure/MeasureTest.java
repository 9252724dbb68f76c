package dev.cyclescope.cli.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.cli.CountOption;
import dev.cyclescope.measure.Slow;
import dev.cyclescope.testing.Await;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// `measure` as users run it.
class MeasureTest {
    private static final String SLEEPER = """
            package demo;
            public class Sleeper implements Runnable, AutoCloseable {
                int calls;
                public void run() {
                    if (calls++ == 1500) java.util.concurrent.locks.LockSupport.parkNanos(30_000_000);
                }
                public void close() {
                    System.out.println("closed after " + calls + " on " + Runtime.getRuntime().maxMemory() / 100_000_000);
                }
            }
            """;

    private static final Path LIBRARY = Gcc.HOST.library("""
            #include <stdio.h>
            #include <sys/mman.h>
            #include <unistd.h>
            int calls;
            static char *pages;
            void up(void) { pages = mmap(0, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
            void work(void) { if (++calls % 1000 == 0) pages[calls / 1000 * 65536] = 1; }
            void down(void) { printf("down after %d\\n", calls); }
            void nap(void) { if (++calls == 20) fputs("under way\\n", stderr); usleep(1000); }
            void hang(void) { if (++calls == 20) for (fputs("under way\\n", stderr);;) pause(); }
            void crash(void) { _exit(3); }
            """);

    private static List<String> causesOf(JsonNode result, int iteration) {
        return result.get("slow")
                .valueStream()
                .filter(slow -> slow.get("iteration").asInt() == iteration)
                .flatMap(slow -> slow.get("causes").valueStream().map(JsonNode::asString))
                .toList();
    }

    private static List<String> faultingC(Object... more) {
        return Cli.command(Stream.concat(
                        Stream.of(
                                "measure",
                                LIBRARY + ":work",
                                "--setup",
                                "up",
                                "--teardown",
                                "down",
                                "--warmup",
                                "500",
                                "-n",
                                "5k"),
                        Stream.of(more))
                .toArray());
    }

    @Test
    void measuresAJavaFileAsAnOrdinaryUserAndKeepsItsOutputApart() {
        Path source = Scratch.file("Sleeper.java", "\uFEFF" + SLEEPER.replace("\n", "\r\n"));
        Outcome outcome = Outcome.of(Sandbox.unprivileged(
                Cli.command("measure", source, "--warmup", "1000", "--iterations", "2000", "-J-Xmx300m", "--json")));
        JsonNode result = Cli.json(outcome.output());
        assertThat(outcome.err()).isEqualTo("closed after 3000 on 3\n");
        assertThat(result.get("iterations").asInt()).isEqualTo(2000);
        assertThat(result.get("stats").get("nanos").propertyNames()).contains("min", "p50", "p99", "max", "mean");
        assertThat(result.at("/stats/nanos/max").asLong()).isGreaterThan(29_000_000);
        assertThat(causesOf(result, 500)).contains("blocked");
        assertThat(result.get("unwatched").propertyNames()).doesNotContain("jit", "safepoint", "page-fault", "blocked");
    }

    @Test
    void theExampleFitsOneScreen() {
        String report = Cli.run(
                        "measure",
                        Checkout.resolve("examples/MatrixMultiply.java"),
                        "-n",
                        "100000",
                        "-e",
                        "page-faults")
                .output();
        assertThat(report).contains("100,000 iterations", "p99.9", "Slow (over", "clock's step");
        assertThat(report.lines()).hasSizeLessThan(50);
    }

    @Test
    void measuresACFunctionAndWritesARowForEachIteration() throws IOException {
        Path folder = Scratch.folder();
        Outcome outcome = Outcome.of(
                Sandbox.unprivileged(faultingC("-e", "page-faults", "--json", "--csv", folder + "/rows-%p.csv")));
        JsonNode result = Cli.json(outcome.output());
        assertThat(outcome.err()).isEqualTo("down after 5500\n");
        assertThat(result.get("reader").asString()).isEqualTo("syscall");
        assertThat(result.at("/stats/page-faults/p50").asInt()).isZero();
        assertThat(causesOf(result, 1499)).contains("page-fault");
        String[] files = folder.toFile().list();
        assertThat(files)
                .singleElement(org.assertj.core.api.InstanceOfAssertFactories.STRING)
                .matches("rows-\\d+\\.csv");
        List<String> rows = Files.readAllLines(folder.resolve(files[0]));
        assertThat(rows).hasSize(5001).first().isEqualTo("iteration,nanos,page-faults,coverage,causes");
        assertThat(rows.get(1 + 1499)).matches("1499,\\d+,1,1,page-fault.*");
    }

    @Test
    void withPerfEventsForbiddenItSaysWhatItCouldNotWatch() {
        JsonNode result = Cli.json(
                Outcome.of(Sandbox.withoutPerfEvents(faultingC("--json"))).output());
        assertThat(result.get("reader").asString()).isEqualTo("none");
        assertThat(result.at("/unwatched/page-fault").asString()).contains("seccomp");
        assumeFalse(result.get("unwatched").has("interrupt"), "this processor leaves no marks");
        assertThat(causesOf(result, 1499)).contains("interrupt");
        assertThat(result.get("slow").toString()).contains("interrupt, fault or signal");
    }

    @Test
    void aCgroupsQuotaIsTheCause() throws IOException {
        boolean unified = Files.exists(Path.of("/sys/fs/cgroup/cgroup.controllers"));
        // Below our own, so that its limits still hold.
        String own = Pattern.compile(unified ? "(?m)^0::(.*)$" : "(?m)[:,]cpu(?:,\\w+)?:(.*)$")
                .matcher(Files.readString(Path.of("/proc/self/cgroup")))
                .results()
                .map(line -> line.group(1))
                .findFirst()
                .orElse("/");
        Path group = Path.of(
                "/sys/fs/cgroup",
                unified ? "" : "cpu",
                own,
                "cyclescope-test-" + ProcessHandle.current().pid());
        assumeTrue(group.toFile().mkdir(), "cannot make a cgroup");
        try {
            Path quota = group.resolve(unified ? "cpu.max" : "cpu.cfs_quota_us");
            assumeTrue(Files.exists(quota), "the cpu controller is not enabled");
            Files.writeString(quota, "30000");
            var command = new ArrayList<>(
                    List.of("sh", "-c", "echo $$ >\"$0/cgroup.procs\" && exec \"$@\"", group.toString()));
            Path spin = Gcc.HOST.library("void spin(void) { for (volatile int i = 0; i < 20000; i++); }");
            command.addAll(Cli.command("measure", spin + ":spin", "--json"));
            JsonNode result = Cli.json(Outcome.of(command).output());
            assertThat(result.at("/causes/0/cause").asString()).isEqualTo("throttled");
        } finally {
            Files.delete(group);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"nap", "hang"})
    void aSignalPrintsWhatWasMeasuredEvenIfTheWorkloadNeverReturns(String function) {
        var command = new ProcessBuilder(Sandbox.unprivileged(
                Cli.command("measure", LIBRARY + ":" + function, "--warmup", "0", "-n", "1M", "--json")));
        Outcome outcome = Outcome.of(command, process -> {
            Await.until(
                    () -> !process.isAlive() || command.redirectError().file().length() > 0);
            process.destroy();
        });
        assertThat(outcome.status()).isEqualTo(128 + 15);
        JsonNode result = Cli.json(outcome.out());
        assertThat(result.get("stopped_early").asBoolean()).isTrue();
        assertThat(result.get("iterations").asInt()).isBetween(19, 100_000);
    }

    private static void assertFails(Outcome outcome, int status, String... words) {
        assertThat(outcome.err()).contains(words).doesNotContain("dev.cyclescope", "\tat ");
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.status()).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            class W implements Runnable { public void run() { int x = ""; } }              | W.java:1: error: incompatible
            class W { }                                                                    | W is not a workload
            class W implements Runnable { W(int x) {} public void run() {} }               | needs a constructor
            class W implements Runnable { W() { int x = 1 / 0; } public void run() {} }    | in its constructor: java.lang.Arith
            class W implements Runnable { int n = 7; public void run() { n -= n / n; } }   | in iteration 7: java.lang.Arith
            """)
    void aBrokenJavaWorkloadGetsItsCause(String source, String message) {
        assertFails(
                Outcome.of(
                        Sandbox.unprivileged(Cli.command("measure", Scratch.file("W.java", source), "--warmup", "0"))),
                1,
                message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LIB:absent                   | 1 | has no symbol 'absent'
            LIB:calls                    | 1 | is a variable
            LIB:work --teardown absent   | 1 | has no symbol 'absent'
            LIB:work --cpu 9999          | 1 | CPU 9999 is offline or does not exist
            LIB:crash                    | 1 | exited with status 3 before
            /etc/passwd:work             | 1 | cannot load /etc/passwd
            no.such.Class                | 1 | there is no class no.such.Class
            """)
    void whatOnlyTheWorkloadsJvmCanFindIsReported(String arguments, int status, String message) {
        Object[] words = ("measure " + arguments.replace("LIB", LIBRARY.toString())).split(" ", -1);
        assertFails(Outcome.of(Sandbox.unprivileged(Cli.command(words))), status, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Absent.java                  | 1 | no such file
            W -e cylces                  | 1 | did you mean cycles
            W --csv /absent/rows.csv     | 1 | /absent does not exist
            W --slow 3                   | 2 | --slow takes a duration
            W --slow p100                | 2 | between 0 and 100
            W -n 0                       | 2 | --iterations must be
            W -n 1.5                     | 2 | is not a count
            W --setup up                 | 2 | are for C
            libfoo.so                    | 2 | name the function too
            """)
    void badOptionsAreRefusedBeforeAnythingRuns(String arguments, int status, String message) {
        assertFails(Cli.runHere((Object[]) ("measure " + arguments).split(" ", -1)), status, message);
    }

    @Test
    void optionsAreReadAsPeopleTypeThem() {
        assertThat(Stream.of("2US", "2 µs", "0.002ms").map(SlowOption::parse))
                .containsOnly(new Slow.Over(Duration.ofNanos(2000)));
        assertThat(Stream.of("3x", "3X", "x3", "3.0 x").map(SlowOption::parse)).containsOnly(new Slow.TimesMedian(3));
        assertThat(Stream.of("p99.9", "P99.9", "99.9%").map(SlowOption::parse))
                .containsOnly(new Slow.AbovePercentile(99.9));
        assertThat(Stream.of("20M", "2e7", "20_000_000", "20,000,000", "20000k").map(new CountOption()::convert))
                .containsOnly(20_000_000L);
    }
}

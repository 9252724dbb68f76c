package dev.cyclescope.cli.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.Sample;
import dev.cyclescope.symbols.Location;
import dev.cyclescope.symbols.SymbolOptions;
import dev.cyclescope.symbols.Symbols;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Java frames get names, which outlive the JVM and its map.
class JvmTest {
    private static final String BIN = System.getProperty("java.home") + "/bin/";
    private static final Path SOURCE = Scratch.file("Busy.java", """
            public class Busy {
                static long inner(long x) { for (int i = 0; i < 2000; i++) x = x * 31 + (x >>> 7); return x; }
                static long middle(long x) { return inner(x) + 1; }
                static long outer(long x) { return middle(x) + 1; }
                public static void main(String[] arguments) {
                    long x = 1;
                    for (long i = 0; i < Long.parseLong(arguments[0]); i++) {
                        x = outer(x);
                        if (i == 20000) System.out.println("warm");
                    }
                    System.exit(x == 42 ? 1 : 0);
                }
            }
            """);

    private final Path file = Scratch.folder().resolve("perf.data");

    @BeforeAll
    static void compile() {
        Outcome.of(BIN + "javac", "--release", 17, SOURCE).output();
    }

    private void deleteMaps() throws IOException {
        try (var data = PerfData.open(file)) {
            for (var names : data.jitNames()) {
                Files.deleteIfExists(Path.of("/tmp/perf-" + names.pid() + ".map"));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/usr/lib/jvm/java-17-openjdk-amd64/bin/"})
    void aLaunchedJvmHasWholeStacks(String bin) throws IOException {
        Path java = Path.of((bin.isEmpty() ? BIN : bin) + "java");
        assumeTrue(Files.exists(java), "JDK 17 is not installed");
        Cli.run(
                        "record",
                        "-e",
                        "cpu-clock",
                        "-g",
                        "-o",
                        file,
                        "sh",
                        "-c",
                        "\"$@\"; true",
                        "sh",
                        java,
                        "-Xbatch",
                        "-XX:-Inline",
                        "-cp",
                        SOURCE.getParent(),
                        "Busy",
                        100_000)
                .output();
        deleteMaps();
        assertThat(Cli.runHere("dump", file, "-F", "stack").output())
                .containsPattern(
                        "Busy.inner\\(long\\);long Busy.middle\\(long\\);long Busy.outer\\(long\\);.*;JavaMain;");
    }

    @Test
    void aJvmThatWasAttachedToHasNames() throws IOException {
        Process jvm = new ProcessBuilder(
                        BIN + "java", "-Xbatch", "-cp", SOURCE.getParent().toString(), "Busy", "100000000")
                .start();
        try (var out = jvm.inputReader()) {
            assertThat(out.readLine()).isEqualTo("warm");
            Cli.run("record", "-e", "cpu-clock", "-o", file, "-p", jvm.pid(), "sleep", "0.3")
                    .output();
            assertThat(jvm.isAlive()).isTrue();
        } finally {
            jvm.destroyForcibly();
        }
        deleteMaps();
        assertThat(Cli.json(Cli.runHere("report", "--json", file).output())
                        .at("/rows/0/symbol")
                        .asString())
                .contains("Busy.");
    }

    @Test
    void javacIsNamedAndCountedAsPerfCountsIt() throws IOException {
        Cli.run("record", "-e", "cpu-clock", "-g", "-o", file, BIN + "javac", "-d", Scratch.folder(), SOURCE)
                .output();
        Map<String, Long> perfs = Perf.theirs(file);
        deleteMaps();
        assertThat(Perf.ours(file)).hasSizeGreaterThan(100).isEqualTo(perfs);

        long generated = 0;
        long named = 0;
        try (var data = PerfData.open(file)) {
            Symbols symbols = Symbols.of(data, SymbolOptions.DEFAULT);
            long[] chain = new long[Sample.LONGEST_CALL_CHAIN];
            for (Records record = data.records(); record.next(); ) {
                for (int i = record.isSample() ? record.sample().callChain(chain) - 1 : -1; i >= 0; i--) {
                    Location frame = symbols.space(record.pid(), record.time()).locate(chain[i], record.time());
                    // The interpreter is generated code too, and would hide a loss among the rest.
                    if (frame.dsoName().startsWith("[JIT]")
                            && !frame.symbolName().equals("Interpreter")) {
                        generated++;
                        named += frame.symbol() == null ? 0 : 1;
                    }
                }
            }
        }
        assertThat(generated).isGreaterThan(500);
        assertThat(named).isGreaterThanOrEqualTo(generated * 99 / 100);
    }
}

package dev.cyclescope.cli.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.tracing.Decoded;
import dev.cyclescope.tracing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(architectures = "amd64")
class TraceCommandTest {
    private static final String SPINNER = """
            #include <signal.h>
            #include <stdlib.h>
            #include <sys/prctl.h>
            static void finish(int number) { _Exit(number + 20); }
            int main(void) {
                prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* Yama lets only ancestors attach. */
                signal(SIGTERM, finish);
                for (volatile int i = 0; ; i++) if (i % 3) i += 2;
            }
            """;

    private final Path file = Scratch.folder().resolve("perf.data");

    /// Ends the command once its file has grown.
    private Outcome interrupted(List<String> command) {
        return Outcome.of(new ProcessBuilder(command), running -> {
            for (int waits = 0;
                    waits < 30_000 && running.isAlive() && file.toFile().length() < 200_000;
                    waits++) {
                LockSupport.parkNanos(10_000_000);
            }
            running.toHandle().destroy();
        });
    }

    @Test
    void reportDumpAndPerfReadWhatAnOrdinaryUserTraced() {
        Outcome traced = Outcome.of(
                Sandbox.unprivileged(Cli.command("trace", "--with", "STEP", "-o", file, "--", Programs.corners())));

        List<String> byPerf = Decoded.takenByPerf(file);
        assertThat(traced.status()).isZero();
        assertThat(traced.err())
                .contains("tracing with stepping", "times slower", " " + byPerf.size() + " taken branches");
        var totals = Cli.json(Cli.runHere("report", "--json", file).output()).get("totals");
        assertThat(totals.get("taken_branches").asInt()).isEqualTo(byPerf.size());
        assertThat(totals.get("errors").asInt()).isZero();
        assertThat(Cli.runHere("dump", "--show", "calls", file).output()).contains("handler", "depth");
        assertThat(Cli.runHere("dump", "--show", "instructions", file).output().lines())
                .hasSize(totals.get("instructions").asInt());
    }

    @Test
    void theCommandKeepsItsEnvironmentDescriptorsAndStatus() {
        String script = "env | grep -v '^_=' | sort | cksum; ls /proc/$$/fd; grep '^Sig[BI]' /proc/self/status; exit 3";

        Outcome traced = Cli.run("trace", "--json", "--function", "exit", "-o", file, "sh", "-c", script);

        Outcome counted = Cli.run("stat", "-e", "task-clock", "sh", "-c", script);
        assertThat(traced.out()).isEqualTo(counted.out()).contains("SigBlk");
        assertThat(traced.status()).isEqualTo(3);
        assertThat(Cli.json(traced.err()).get("taken_branches").asLong()).isPositive();
    }

    @Test
    void anInterruptedTraceIsKeptAndItsProcessRunsOn() throws IOException {
        Process target = new ProcessBuilder(Gcc.HOST.program(SPINNER).toString()).start();
        try {
            assertThat(interrupted(Cli.command("trace", "--with", "step", "-o", file, "-p", target.pid()))
                            .status())
                    .isZero();

            assertThat(Decoded.of(file).taken()).hasSizeGreaterThan(5000);
            assertThat(Files.readString(Path.of("/proc/" + target.pid() + "/status")))
                    .contains("TracerPid:\t0", "State:\tR");
        } finally {
            target.destroy();
        }
        assertThat(target.onExit().join().exitValue()).isEqualTo(35);
    }

    @Test
    void aCommandGetsTheSignalThatEndsItsTrace() {
        Outcome outcome =
                interrupted(Cli.command("trace", "--with", "step", "-o", file, Gcc.HOST.program(SPINNER, "-static")));

        assertThat(outcome.status()).isEqualTo(35);
        assertThat(outcome.err()).contains("taken branches");
    }

    @Test
    void aFullDiskEndsTheTraceAndNotTheCommand() {
        List<String> command = Cli.command("trace", "--with", "step", "-o", file, "sh", "-c", "echo done");

        Outcome outcome = Outcome.of(Stream.concat(Stream.of("prlimit", "--fsize=100000"), command.stream())
                .toList());

        assertThat(outcome.out()).isEqualTo("done\n");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains("cannot write", "what was written can be read");
        assertThat(Decoded.of(file).taken()).isNotEmpty();
    }

    @Test
    void refusesAnotherUsersProcessAndKeepsTheLastRecording() throws IOException {
        assumeTrue(Sandbox.isRoot(), "needs two users");
        Process target = new ProcessBuilder("sleep", "600").start();
        try {
            Files.writeString(file, "earlier");

            Outcome outcome = Outcome.of(
                    Sandbox.unprivileged(Cli.command("trace", "--with", "step", "-o", file, "-p", target.pid())));

            assertThat(outcome.status()).isOne();
            assertThat(outcome.err()).contains("another user's");
            assertThat(file).hasContent("earlier");
        } finally {
            target.destroy();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --with step --snapshot true   | 2   | a snapshot needs Intel PT, but the choice was stepping
            --max-branches 0 true         | 2   | at least 1
            -m 2G true                    | 2   | up to 1 GiB
            -m lots true                  | 2   | a number of pages
            --with lbr true               | 2   | --with
            --json                        | 2   | say what to trace
            --with step -p 99999999       | 1   | there is no process 99999999
            --with step no-such-program   | 127 | cannot run no-such-program
            """)
    void badInputGetsItsCauseAndLeavesNoFile(String arguments, int status, String message) {
        Outcome outcome = Cli.run((Object[]) ("trace -o " + file + " " + arguments).split(" ", -1));

        assertThat(outcome.status()).isEqualTo(status);
        assertThat(outcome.err()).contains(message).doesNotContain("\tat ");
        assertThat(file).doesNotExist();
    }
}

package dev.cyclescope.cli.stat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.doctor.Doctor;
import dev.cyclescope.process.CannotRunException;
import dev.cyclescope.process.RunningProcess;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.stat.StatSession;
import dev.cyclescope.stat.Target;
import dev.cyclescope.testing.Await;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Against the running kernel, and beside perf.
class StatCommandTest {
    /// Three processes of four threads, each of which stores 1,000 times, calls getppid 50 times and touches 200
    /// pages. With an argument, it first says that its threads are there, and they wait for the end of the input.
    private static final Path WORKLOAD = Gcc.HOST.program("""
            #include <pthread.h>
            #include <stdio.h>
            #include <sys/mman.h>
            #include <sys/wait.h>
            #include <unistd.h>
            static volatile long *const watched = (long *)0x10000000;
            static void *work(void *gated) {
                char byte;
                while (gated && read(0, &byte, 1) > 0) {}
                volatile char *pages = mmap(NULL, 200 * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                madvise((void *)pages, 200 * 4096, MADV_NOHUGEPAGE);
                for (int i = 0; i < 200; i++) pages[i * 4096] = 1;
                for (int i = 0; i < 1000; i++) *watched = i;
                for (int i = 0; i < 50; i++) getppid();
                return NULL;
            }
            static void team(char *gated) {
                pthread_t threads[4];
                for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, gated);
                if (gated) puts("ready"), fflush(stdout);
                for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
            }
            int main(int count, char **words) {
                mmap((void *)watched, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
                team(count > 1 ? words[1] : NULL);
                for (int i = 0; i < 2; i++) if (!fork()) team(NULL), _exit(0);
                while (wait(NULL) > 0) {}
            }
            """, "-pthread");

    private static final String STORES = "mem:0x10000000/8:w:u";
    private static final String CALLS = "syscalls:sys_enter_getppid";

    private static List<Double> values(String csv) {
        return csv.lines()
                .filter(line -> line.matches("\\d.*"))
                .map(line -> Double.valueOf(line.substring(0, line.indexOf(','))))
                .toList();
    }

    private static Outcome shell(String script, Object... arguments) {
        return Outcome.of(Stream.concat(
                        Stream.of("env", "LC_ALL=C", "bash", "-c", script, "bash"), Cli.command(arguments).stream())
                .toList());
    }

    @Test
    void agreesWithPerfOnProcessesAndThreads() {
        assumeTrue(Outcome.of("unshare", "-m", "true").status() == 0, "perf needs a mount of tracefs");
        String events =
                STORES + "," + CALLS + ",sched:sched_process_fork,syscalls:sys_enter_execve,{page-faults,minor-faults}";
        List<Double> perfs = values(Outcome.of(
                        "unshare",
                        "-m",
                        "sh",
                        "-c",
                        "mount -t tracefs none /sys/kernel/tracing; exec \"$@\"",
                        "sh",
                        "perf",
                        "stat",
                        "-x,",
                        "-e",
                        events,
                        WORKLOAD)
                .err());
        List<Double> ours =
                values(Cli.run("stat", "-x,", "-e", events, "--", WORKLOAD).err());
        assertThat(ours).startsWith(12_000.0, 600.0, 14.0, 0.0).hasSize(6);
        assertThat(perfs.subList(0, 4)).isEqualTo(ours.subList(0, 4));
        assertThat(ours.get(4)).isCloseTo(perfs.get(4), withinPercentage(2)).isEqualTo(ours.get(5));
    }

    @Test
    void attachesToEveryThreadAndEndsWithTheProcess() throws IOException {
        Process workload = new ProcessBuilder(WORKLOAD.toString(), "gated").start();
        try {
            assertThat(workload.inputReader().readLine()).isEqualTo("ready");
            Path all = Scratch.folder().resolve("all.json");
            int thread = RunningProcess.of((int) workload.pid()).threads().stream()
                    .filter(id -> id != workload.pid())
                    .findFirst()
                    .orElseThrow();
            try (StatSession one = Stat.of(STORES)
                    .on(new Target.Running(List.of(RunningProcess.ofThread(thread))))
                    .start()) {
                Outcome.of(
                                new ProcessBuilder(Cli.command(
                                        "stat", "-p", workload.pid(), "-e", STORES, "-I", "20", "--json", "-o", all)),
                                _ -> {
                                    Await.until(() -> all.toFile().length() > 0);
                                    assertThatCode(workload.getOutputStream()::close)
                                            .doesNotThrowAnyException();
                                })
                        .output();
                one.awaitEnd();
                assertThat(one.total().value(STORES)).isEqualTo(1000);
            }
            var json = Cli.json(Files.readString(all));
            assertThat(json.at("/events/0/count").asLong()).isEqualTo(12_000);
            assertThat(json.get("intervals")
                            .valueStream()
                            .mapToLong(it -> it.at("/events/0/count").asLong())
                            .sum())
                    .isEqualTo(12_000);
        } finally {
            workload.destroyForcibly();
        }
    }

    @Test
    void inputOutputBytesAndStatusPassThrough() {
        Outcome outcome = shell(
                "echo in | \"$@\" $'\\303\\251' $'\\303\\250' 7</dev/null",
                "stat",
                "sh",
                "-c",
                "cat; echo $0$1; ls /proc/$$/fd; exit 42");
        assertThat(outcome.out()).isEqualTo("in\néè\n0\n1\n2\n7\n");
        assertThat(outcome.status()).isEqualTo(42);
        assertThat(outcome.err()).contains("task-clock", "CPUs utilized", "exit status 42");
    }

    @Test
    void aProgramThatCannotRunOrIsKilledGivesTheShellsStatus() throws IOException {
        Path script = Scratch.file("script", "kill -KILL $$\n");
        assertThat(Cli.run("stat", "no-such-program").status()).isEqualTo(127);
        assertThatThrownBy(() -> Stat.of("cs").run(List.of(script.toString())))
                .isInstanceOfSatisfying(
                        CannotRunException.class,
                        failure -> assertThat(failure.status()).isEqualTo(126));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        assertThat(Cli.run("stat", script).status()).isEqualTo(137);
    }

    @Test
    void aSignalGoesToTheCommandWhichIsCountedToItsEnd() {
        Outcome outcome = Cli.run(
                "stat",
                "-r",
                "5",
                "-x;",
                "-e",
                "faults",
                "sh",
                "-c",
                "trap 'echo got; exit 9' TERM; kill $PPID; while :; do sleep 0.02; done");
        assertThat(outcome.out()).isEqualTo("got\n");
        assertThat(outcome.status()).isEqualTo(9);
        assertThat(outcome.err()).matches("(?s)[1-9]\\d+;;faults;\\d+;100.00;;\n.*");
    }

    @Test
    void aSignalEndsACountWithoutACommand() {
        Path file = Scratch.folder().resolve("counts");
        var command = new ProcessBuilder(
                Cli.command("stat", "-p", ProcessHandle.current().pid(), "-I", "0.02s", "-o", file));
        Outcome.of(command, stat -> {
                    Await.until(() -> file.toFile().length() > 0);
                    stat.toHandle().destroy();
                })
                .output();
        assertThat(file).content().contains("Counts for process");
    }

    @Test
    void repeatsGiveAMeanAndASpread() {
        var json = Cli.json(Cli.run("stat", "-r", "3", "--json", "-o", "-", "-e", STORES, WORKLOAD)
                .output());
        assertThat(json.get("runs").asInt()).isEqualTo(3);
        assertThat(json.at("/events/0/value").asDouble()).isEqualTo(12_000);
        assertThat(json.at("/events/0/spread").asDouble()).isZero();
        assertThat(json.get("elapsed_spread").asDouble()).isPositive();
    }

    @Test
    void everyCpuIsCounted() {
        assumeTrue(Sandbox.isRoot(), "counting whole CPUs needs root");
        var json = Cli.json(
                Cli.run("stat", "-a", "-A", "--json", "-e", STORES, WORKLOAD).err());
        assertThat(json.get("sections")
                        .valueStream()
                        .mapToLong(cpu -> cpu.at("/events/0/count").asLong())
                        .sum())
                .isEqualTo(12_000);
    }

    @Test
    void anOrdinaryUserSeesNoFalseZero() {
        assumeTrue(Doctor.examine().machine().paranoid().orElse(0) == 2, "needs perf_event_paranoid=2");
        Outcome outcome = Outcome.of(Sandbox.unprivileged(
                Cli.command("stat", "-x,", "sh", "-c", "for i in 1 2 3 4 5; do sleep 0.01; done")));
        assertThat(values(outcome.err()).get(1)).as("context switches").isGreaterThanOrEqualTo(10);
        assertThat(outcome.err()).contains("<not counted>,,cpu-migrations", "user mode only");
        assertThat(Outcome.of(Sandbox.unprivileged(Cli.command("stat", "-a", "true")))
                        .err())
                .contains("perf_event_paranoid=0");
        assumeTrue(Sandbox.isRoot(), "needs a second user");
        assertThat(Outcome.of(Sandbox.unprivileged(Cli.command(
                                "stat", "-p", ProcessHandle.current().pid())))
                        .err())
                .contains("another user's");
    }

    @Test
    void theCommandDoesNotRunIfItCannotBeCountedOrReported() {
        Path mark = Scratch.folder().resolve("ran");
        assertThatThrownBy(() -> Stat.of("mem:0x10,".repeat(20)).run(List.of("touch", mark.toString())))
                .hasMessageContaining("debug register");
        assertThat(Cli.runHere("stat", "-o", mark.resolve("x"), "touch", mark).err())
                .contains("cannot write");
        assertThat(mark).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -e cs                   | give a command
            -a -p 1                 | either processes
            --per-core true         | need -a or -C
            -a -A --per-socket      | choose one
            -C 3-1                  | not a list of CPUs
            -r 0 true               | from 1 to
            -r 2 -I 10 true         | together
            -I soon true            | at least 1 ms
            -x, --json true         | together
            """)
    void badUsageIsExplained(String arguments, String message) {
        Outcome outcome = Cli.runHere((Object[]) ("stat " + arguments).split(" ", -1));
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains(message);
    }
}

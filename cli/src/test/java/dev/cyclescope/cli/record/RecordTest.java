package dev.cyclescope.cli.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.testing.Await;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.PmuVm;
import dev.cyclescope.testing.Sandbox;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.testing.Steady;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// `record` on native programs, with the real kernel.
class RecordTest {
    private static final String SOURCE = """
            #include <pthread.h>
            #include <signal.h>
            #include <stdlib.h>
            #include <string.h>
            #include <sys/mman.h>
            #include <sys/wait.h>
            #include <unistd.h>
            #define SPIN(name) __attribute__((noipa)) void *name(void *turns) { \\
                for (volatile long left = (long) turns; left; left--) {} return turns; }
            SPIN(in_main) SPIN(in_thread) SPIN(in_child)
            int main(int argc, char **argv) {
                void *turns = (void *) 30000000;
                const char *mode = argc > 1 ? argv[1] : "";
                if (!strcmp(mode, "forever")) { alarm(100); for (;;) in_main(turns); }
                if (!strcmp(mode, "touch") || !strcmp(mode, "flood")) {
                    volatile char *pages = mmap((void *) 0x70000000, 1 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
                    if (mode[0] == 'f') kill(getppid(), SIGSTOP);
                    for (int i = 0; i < 8; i++) pages[i << 16] = 1;
                    for (int i = argc > 2 ? atoi(argv[2]) : 1000; i; i--) pages[16] = 1;
                    kill(getppid(), SIGCONT);
                    return 0;
                }
                pthread_t thread;
                if (!fork()) { in_child(turns); _exit(0); }
                pthread_create(&thread, NULL, in_thread, turns);
                in_main(turns);
                pthread_join(thread, NULL);
                wait(NULL);
                return 7;
            }
            """;
    private static final Path PROGRAM = Gcc.HOST.program(SOURCE, "-O0", "-pthread");
    private static final String WRITES = "mem:0x70000010/1:w:u";

    private final Path file = Scratch.folder().resolve("perf.data");

    private List<String> command(Object... arguments) {
        return Cli.command(Stream.concat(Stream.of("record", "--json", "-o", file), Stream.of(arguments))
                .toArray());
    }

    private static List<String> inShell(String script, List<String> command) {
        var line = new ArrayList<>(List.of("bash", "-c", script, "bash"));
        line.addAll(command);
        return line;
    }

    private List<String> dump(String fields) {
        return Cli.runHere("dump", file, "--fields", fields).output().lines().toList();
    }

    @Test
    void followsThreadsAndChildrenAndPerfReadsTheSame() {
        Outcome outcome = Outcome.of(command("-g", "--", PROGRAM));
        JsonNode summary = Cli.json(outcome.err());
        assertThat(outcome.status()).isEqualTo(7);
        assertThat(summary.get("lost").asLong()).isZero();
        assertThat(Perf.ours(file))
                .containsKeys("program in_main", "program in_thread", "program in_child")
                .isEqualTo(Perf.theirs(file));
        assertThat(dump("tid,ip"))
                .hasSize(summary.get("samples").asInt())
                .containsExactlyInAnyOrderElementsOf(Outcome.of("perf", "script", "-G", "-F", "tid,ip", "-i", file)
                        .output()
                        .lines()
                        .map(line -> line.strip().replaceAll(" +", " "))
                        .toList());
        assertThat(dump("stack")).anyMatch(stack -> stack.startsWith("in_main;main;"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"-o \"$1\"", "-z -o \"$1\"", "--threads -o \"$1\"", "--threads -z -o \"$1\"", "-o - >\"$1\""})
    void countsPerfsRecordingsAsPerfDoes(String output) {
        Outcome.of(inShell(
                "perf record -N -q -e cpu-clock -g " + output + " \"$2\"",
                List.of(file.toString(), PROGRAM.toString())));
        assertThat(Perf.ours(file)).containsKey("program in_thread").isEqualTo(Perf.theirs(file));
    }

    @Test
    void aFolderOfPerfsMustBeWhole() throws IOException {
        Outcome.of("perf", "record", "-N", "-q", "-e", "cpu-clock", "--threads", "-o", file, PROGRAM);
        int samples = dump("ip").size();
        Files.write(file.resolve("data.0"), new byte[3], StandardOpenOption.APPEND);

        assertThat(Cli.runHere("report", file.resolve("data")).err()).contains("name the folder");
        assertThat(Cli.runHere("report", file).err()).contains("cut short: one of its files");
        assertThat(dump("ip")).isNotEmpty().hasSize(samples);
    }

    @Test
    void faultsAndBreakpointsTellTheirAddresses() {
        Outcome.of(command("-d", "-c", 1, "-e", "page-faults", "-e", WRITES, PROGRAM, "touch"))
                .output();
        List<String> lines = dump("event,addr,sym");
        assertThat(lines)
                .containsAll(LongStream.range(0, 8)
                        .mapToObj(i -> "page-faults %x main".formatted(0x70000000 + (i << 16)))
                        .toList());
        assertThat(lines).filteredOn((WRITES + " 70000010 main")::equals).hasSize(1000);
        assertThat(Outcome.of("perf", "script", "-F", "event,addr", "-i", file).output())
                .containsPattern("page-faults: +70070000");
    }

    /// Records then straddle the ends of the ring, and of each piece that is written.
    @ParameterizedTest
    @ValueSource(strings = {"16K", "4M"})
    void megabytesOfRecordsArriveWhole(String ring) {
        JsonNode summary = Cli.json(Outcome.of(command("-gd", "-m", ring, "-e", WRITES, PROGRAM, "touch", 30_000))
                .err());
        assertThat(summary.get("samples").asLong() + summary.get("lost").asLong())
                .isBetween(30_000L, 30_010L);
        assertThat(dump("addr,sym")).hasSize(summary.get("samples").asInt()).containsOnly("70000010 main");
        assertThat(Outcome.of("perf", "script", "-G", "-F", "tid", "-i", file).output())
                .hasLineCount(summary.get("samples").asInt());
    }

    @Test
    void theCommandDoesNotInheritTheRecordersShortTimeSlice() {
        assumeTrue(Outcome.of("cat", "/proc/self/sched").out().contains("se.slice"), "the kernel shows no time slices");
        String usual = Outcome.of("grep", "se.slice", "/proc/self/sched").output();
        assertThat(Outcome.of(command("grep", "se.slice", "/proc/self/sched")).output())
                .isEqualTo(usual);
    }

    /// The program stops the recorder while it overfills the ring.
    @Test
    void everySampleIsKeptOrCountedAsLost() {
        JsonNode summary = Cli.json(
                Outcome.of(command("-m", 1, "-e", WRITES, PROGRAM, "flood")).err());
        long lost = summary.get("lost").asLong();
        assertThat(lost).isPositive();
        // A few of the lost records are mappings and the exit.
        assertThat(summary.get("samples").asLong() + lost).isBetween(1000L, 1010L);
        try (var data = PerfData.open(file)) {
            assertThat(data.losses().lost()).isEqualTo(lost);
        }
    }

    @Test
    void aGroupIsReadWithItsLeader() {
        Outcome.of(command("-e", "{cpu-clock,page-faults}:S", PROGRAM));
        assertThat(dump("read")).isNotEmpty().allMatch(line -> line.matches("cpu-clock.*=\\d+,page-faults.*=\\d+"));
        assertThat(Outcome.of("perf", "script", "-F", "event", "-i", file).output())
                .contains("cpu-clock");
    }

    @Test
    void attachesToAProcessAndToCpus() throws IOException {
        Process running = new ProcessBuilder(PROGRAM.toString(), "forever").start();
        try {
            for (List<?> target : List.of(
                    List.of("-p", running.pid()),
                    List.of("-a"),
                    List.of(
                            "-C",
                            Files.readString(Path.of("/sys/devices/system/cpu/online"))
                                    .strip()))) {
                Outcome.of(command(Stream.concat(target.stream(), Stream.of("sleep", "0.3"))
                                .toArray()))
                        .output();
                assertThat(dump("pid,comm,sym")).contains(running.pid() + " program in_main");
                assertThat(Perf.theirs(file)).containsKey("program in_main");
                assumeTrue(Sandbox.isRoot(), "whole CPUs need privileges");
            }
        } finally {
            running.destroyForcibly();
        }
    }

    private Outcome whileRecording(Consumer<Process> action) {
        return Outcome.of(
                new ProcessBuilder(inShell("exec env --default-signal=INT \"$@\"", command(PROGRAM, "forever"))),
                recorder -> {
                    Await.until(() -> file.toFile().length() >= 20_000);
                    List<ProcessHandle> programs = recorder.descendants().toList();
                    action.accept(recorder);
                    recorder.onExit().join();
                    programs.forEach(ProcessHandle::destroyForcibly);
                });
    }

    @Test
    void anInterruptFinishesTheFile() {
        // To both, as a terminal sends it.
        Outcome outcome = whileRecording(recorder -> Outcome.of(
                "sh",
                "-c",
                "kill \"$@\"",
                "sh",
                "-INT",
                recorder.pid(),
                recorder.children().findFirst().orElseThrow().pid()));
        assertThat(outcome.status()).isEqualTo(130);
        assertThat(Cli.runHere("report", file).err()).isEmpty();
        assertThat(dump("ip")).hasSize(Cli.json(outcome.err()).get("samples").asInt());
    }

    @Test
    void aKilledRecorderLeavesAFileThatBothRead() {
        whileRecording(Process::destroyForcibly);
        assertThat(Cli.runHere("report", file).err()).contains("cut short: the recorder did not finish it");
        assertThat(Perf.ours(file)).containsKey("program in_main");
        assertThat(Perf.theirs(file)).containsKey("program in_main");
    }

    @Test
    void aFullDiskEndsTheRecordingAndNotTheProgram() {
        assumeTrue(Outcome.of("unshare", "-m", "true").status() == 0, "mounting needs privileges");
        Path copy = Scratch.folder().resolve("copy.data");
        // On one CPU, since the disk could otherwise fill before the ring that holds the program's name is saved.
        var line =
                new ArrayList<>(List.of("taskset", "-c", "" + Affinity.current().nextSetBit(0), "unshare", "-m"));
        line.addAll(inShell(
                "mount -t tmpfs -o size=32k none %s; \"$@\"; status=$?; cp %s %s; exit $status"
                        .formatted(file.getParent(), file, copy),
                command("-e", "cpu-clock", "-g", "-F", 10000, "sh", "-c", "$0; $0; $0; echo survived", PROGRAM)));
        Outcome outcome = Outcome.of(line);
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.out()).isEqualTo("survived\n");
        assertThat(outcome.err()).contains("No space left on device", "what was written can be read");
        Outcome dump = Cli.runHere("dump", copy);
        assertThat(dump.output()).contains(" program ");
        assertThat(dump.err()).contains("cut short");
    }

    @Test
    void anOrdinaryUserGetsRingsThatFitTheLimit() {
        Outcome outcome =
                Outcome.of(inShell("ulimit -l 0; \"$@\"", Sandbox.unprivileged(command("-m", "64M", PROGRAM))));
        assumeTrue(!outcome.err().contains("perf_event_paranoid is 3")
                && !outcome.err().contains("perf_event_paranoid is 4"));
        JsonNode summary = Cli.json(outcome.err());
        assertThat(summary.get("ring_bytes").asLong()).isLessThanOrEqualTo(512 << 10);
        assertThat(summary.get("notes").toString()).contains("the rings have only");
        assertThat(Perf.ours(file)).containsKey("program in_child");
    }

    @Test
    void anOrdinaryUserGetsCallChains() {
        assertThat(Outcome.of(Sandbox.unprivileged(command("-g", PROGRAM))).status())
                .isEqualTo(7);
        assertThat(dump("stack")).anyMatch(stack -> stack.startsWith("in_main;main;"));
    }

    @Test
    void anOrdinaryUserIsToldWhatForbidsWholeCpus() {
        assumeTrue(Sandbox.paranoidLevel() > 0, "this kernel allows them");
        assertThat(Outcome.of(Sandbox.unprivileged(command("-a", "true"))).err())
                .contains("perf_event_paranoid is ");
    }

    @Test
    void aRecordingThatCannotBeginLeavesEarlierOnesAlone() throws IOException {
        Files.writeString(file, "latest");
        Path old = Files.writeString(file.resolveSibling("perf.data.old"), "older");
        assertThat(Outcome.of(command("no-such-program")).status()).isEqualTo(127);
        assertThat(Outcome.of(command("-e", "no-such-event", "true")).status()).isNotZero();
        assertThat(Outcome.of(Sandbox.withoutPerfEvents(command("true"))).err()).contains("seccomp");
        assertThat(file).hasContent("latest");
        assertThat(old).hasContent("older");
        assertThat(file.getParent().toFile().list()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "-F 10 -c 10 true", "-F 0 true", "-a -p 1", "--ldlat 9 true", "-j sideways true", "-o - true"
            })
    void badUsageIsRefused(String arguments) {
        assertThat(Cli.runHere((Object[]) ("record " + arguments).split(" ")).status())
                .isEqualTo(2);
    }

    @Test
    @Steady
    void samplesCyclesOnAnEmulatedPmu() {
        Gcc.ARM64.compile(
                SOURCE.replace("30000000", "5000000"), PmuVm.folder().resolve("program"), "-O0", "-pthread", "-static");
        List<String> record = PmuVm.java(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "dev.cyclescope.cli.Main",
                "record",
                "--json",
                "-c",
                "1000003",
                "-o",
                "cycles.data",
                "./program");
        String script = "\"$@\" 2>&1; perf report -i cycles.data --stdio -F sample,sym";
        String output =
                PmuVm.run(PmuVm.COUNTERS_64_BIT, inShell(script, record)).output();
        assertThat(Cli.json(output.lines().findFirst().orElseThrow())
                        .at("/events/0/event")
                        .asString())
                .startsWith("cycles");
        Path root = Scratch.folder();
        Outcome.of("ln", "-s", PmuVm.folder(), root.resolve("share")).output();
        JsonNode rows = Cli.json(Cli.runHere(
                                "report",
                                "--json",
                                "--symfs",
                                root,
                                "-S",
                                "in_",
                                "--dso",
                                "program",
                                PmuVm.folder().resolve("cycles.data"))
                        .output())
                .get("rows");
        // Each function has 5 million turns of 6 instructions, at 2 cycles each.
        assertThat(rows).hasSize(3).allSatisfy(row -> {
            assertThat(row.get("self").asLong()).isBetween(50L, 70L);
            assertThat(output)
                    .containsPattern(
                            row.get("self") + " +\\[.] " + row.get("symbol").asString());
        });
    }
}

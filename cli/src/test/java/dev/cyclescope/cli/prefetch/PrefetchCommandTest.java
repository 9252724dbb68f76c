package dev.cyclescope.cli.prefetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.prefetch.PresentedPrefetchers;
import dev.cyclescope.testing.FakeRegisters;
import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Against a fake, or as dry runs: no register of this machine is written.
class PrefetchCommandTest {
    private final Path folder = Scratch.folder();

    /// The command in a JVM of its own, since it takes over the signals.
    static final class OnAFake {
        public static void main(String[] words) {
            FakeRegisters machine = FakeRegisters.haswell(4).share(Path.of(words[0]));
            machine.onOpen(event -> event.count = (machine.get(0, 0x1A4) & 2) == 0 ? 9000 : 4000);
            Outcome outcome = Cli.runAction(
                    new PrefetchCommand(() -> PresentedPrefetchers.of(machine)),
                    Arrays.copyOfRange(words, 1, words.length));
            System.err.print(outcome.out() + outcome.err());
            System.exit(outcome.status());
        }
    }

    private Outcome run(Object... words) {
        return Outcome.of(
                Jvm.command(Stream.concat(Stream.of("-XX:TieredStopAtLevel=1", OnAFake.class, folder), Stream.of(words))
                        .toArray()));
    }

    private void assertPutBack() {
        assertThat(FakeRegisters.haswell(4).share(folder).snapshot())
                .isEqualTo(FakeRegisters.haswell(4).snapshot());
    }

    @Test
    void runKeepsTheCommandOnItsCpuAndPassesOnASignal() {
        assumeTrue(Affinity.current().get(0), "needs CPU 0");
        Outcome outcome = run(
                "run",
                "-C0",
                "--off",
                "l2-stream,l2-adjacent",
                "sh",
                "-c",
                "grep core0@1a4 $0/registers; grep Cpus_allowed_list /proc/self/status; ls -l /proc/$$/fd | grep -c run/cyclescope; kill $PPID; exec sleep 60",
                folder);
        assertThat(outcome.out()).isEqualTo("core0@1a4=" + 0x803 + "\nCpus_allowed_list:\t0\n0\n");
        assertThat(outcome.err()).contains("also affects CPU 2");
        assertThat(outcome.status()).isEqualTo(143);
        assertPutBack();
    }

    @Test
    void aCommandThatDoesNotExistLeavesNothingChanged() {
        assertThat(run("run", "--off", "all", "--", "no-such-program").status()).isEqualTo(127);
        assertPutBack();
    }

    @Test
    void sweepPrintsTimesAndCountsWithIntervals() {
        Outcome outcome = run("sweep", "-r", "8", "--", "true");
        assertThat(outcome.err().replaceAll(" +", " "))
                .contains(
                        "8 rounds",
                        "off time change 99% interval",
                        "off L2_RQSTS.ALL_PF change",
                        "l2-adjacent 4,000 -5,000 -5,000 to -5,000 fewer");
        assertThat(outcome.status()).isZero();
        assertPutBack();
    }

    @Test
    void aSignalEndsASweepWithTheRoundsSoFar() {
        Path json = folder.resolve("sweep.json");
        Outcome outcome = run(
                "sweep",
                "--json",
                "-o",
                json,
                "sh",
                "-c",
                "echo >> $0/runs; [ $(wc -l < $0/runs) -lt 9 ] || { kill $PPID; exec sleep 60; }",
                folder);
        assertThat(outcome.status()).isEqualTo(143);
        var result = Cli.json(contentOf(json.toFile()));
        assertThat(result.get("rounds").asInt()).isEqualTo(1);
        assertThat(result.at("/arms/2/counts/L2_RQSTS.ALL_PF/value").asInt()).isEqualTo(4000);
        assertPutBack();
    }

    @Test
    void showAndDryRunsWorkForAnotherProcessor() {
        assertThat(Cli.runHere("prefetch", "show", "--cpu-id", "AuthenticAMD-25-11")
                        .output())
                .containsPattern("l2-up-down +0xc0000108 bit 5");
        assertThat(Cli.runHere(
                                "prefetch",
                                "run",
                                "--dry-run",
                                "--cpu-id=intel-6-9e",
                                "-C2",
                                "--off",
                                "l2-stream,l1-stride",
                                "--",
                                "ls",
                                "-l")
                        .output())
                .contains("CPU 2  would write 0x9 to 0x1a4");
    }
}

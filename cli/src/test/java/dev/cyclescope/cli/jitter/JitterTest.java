package dev.cyclescope.cli.jitter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.internal.cpu.InterruptMarks;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.testing.Await;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class JitterTest {
    /// Runs for 1 ms in every 100. Having slept, it gets the CPU at once.
    private static final String COMPETITOR = """
            #include <time.h>
            static long nanos(clockid_t clock) { struct timespec t; clock_gettime(clock, &t); return t.tv_sec * 1000000000L + t.tv_nsec; }
            int main(void) {
                for (long next = nanos(CLOCK_MONOTONIC);; next += 100000000) {
                    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec) {next / 1000000000, next % 1000000000}, 0);
                    for (long end = nanos(CLOCK_THREAD_CPUTIME_ID) + 1000000; nanos(CLOCK_THREAD_CPUTIME_ID) < end;);
                }
            }
            """;

    /// The coarse clock moves once a tick.
    private static final String TICK = """
            #include <stdio.h>
            #include <time.h>
            int main(void) { struct timespec t; clock_getres(CLOCK_MONOTONIC_COARSE, &t); printf("%ld", t.tv_nsec); }
            """;

    @Test
    void anOrdinaryUserFindsACompetitorAndTheTimerTick() throws IOException {
        long tickNanos = Long.parseLong(Outcome.of(Gcc.HOST.program(TICK)).output());
        int cpu = Affinity.current().length() - 1;
        Process competitor = new ProcessBuilder(
                        "taskset", "-c", "" + cpu, Gcc.HOST.program(COMPETITOR).toString())
                .start();
        JsonNode result;
        try {
            result = Cli.json(Outcome.of(Sandbox.unprivileged(
                                    Cli.command("jitter", "-C", cpu, "--duration", "3s", "--json")))
                            .output())
                    .at("/cpus/0");
        } finally {
            competitor.destroyForcibly();
        }
        List<JsonNode> stalls = result.get("stalls").valueStream().toList();
        assertThat(result.get("spun_nanos").asLong()).isBetween(2_700_000_000L, 3_100_000_000L);
        assertThat(stalls.stream()
                        .mapToLong(stall -> stall.get("nanos").asLong())
                        .sum())
                .isCloseTo(result.get("lost_nanos").asLong(), within((long) stalls.size()));
        assertThat(stalls.stream()
                        .filter(stall -> stall.get("main_cause").asString().equals("preempted")
                                && stall.get("nanos").asLong() > 900_000))
                .hasSizeGreaterThan(26);
        assertThat(result.get("lost_share").asDouble()).isGreaterThan(0.009);

        assumeTrue(result.get("lost_share").asDouble() < 0.1, "other work hides the beats");
        assumeTrue(InterruptMarks.work(Kernel.real()), "this processor does not mark interrupts");
        assertThat(result.at("/period_nanos/interrupt").asLong()).isCloseTo(tickNanos, within(tickNanos / 100));
    }

    @Test
    void ctrlCListsWhatWasFoundSoFar() {
        var command = new ProcessBuilder(
                Cli.command("jitter", "-C", Affinity.current().nextSetBit(0), "-d", "1H", "--list"));
        Outcome outcome = Outcome.of(command, process -> {
            Await.until(() -> Outcome.of("sh", "-c", "cat /proc/$0/task/*/comm", process.pid())
                    .out()
                    .contains("cyclescope-jitt"));
            LockSupport.parkNanos(1_500_000_000);
            process.destroy();
        });
        assertThat(outcome.status()).isEqualTo(143);
        assertThat(outcome.out()).contains("stopped early").containsPattern("CPU \\d+ lost [\\d.]+% of");
    }

    @ParameterizedTest
    @CsvSource({
        "-C, 9999, offline or does not exist",
        "-C, ' ', needs a list of CPUs",
        "-C, 3-1, not a list of CPUs",
        "-d, 10, not a duration",
        "-d, 0s, more than zero",
        "--threshold, 1ns, 100 ns"
    })
    void refusesBadOptions(String option, String value, String cause) {
        Outcome outcome = Cli.runHere("jitter", option, value);
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains(cause);
    }
}

package dev.cyclescope.cli.stat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.PmuVm;
import dev.cyclescope.testing.Steady;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/// `stat`, `doctor` and the C header on a real kernel's PMU driver, in one boot.
@Steady
class EmulatedPmuTest {
    private static final String LOOP = """
            static void spin(long turns) { __asm__ volatile("1: subs %0, %0, 1\\n b.ne 1b" : "+r"(turns) :: "cc"); }
            """;
    private static final String FAMILY = LOOP + """
            #include <pthread.h>
            #include <sys/wait.h>
            #include <unistd.h>
            static void *work(void *nothing) { spin(20000000); return nothing; }
            int main(void) {
                pthread_t thread;
                fork();
                pthread_create(&thread, NULL, work, NULL);
                work(NULL);
                pthread_join(thread, NULL);
                wait(NULL);
            }
            """;
    private static final String READER = LOOP + """
            int main(void) {
                struct cs_counters counters;
                uint64_t before[CS_EVENTS], after[CS_EVENTS];
                if (cs_open(&counters) || cs_read(&counters, before)) return 1;
                spin(1000000);
                if (cs_read(&counters, after)) return 2;
                printf("%" PRIu64 " %d\\n", after[CS_EVENT_INSTRUCTIONS] - before[CS_EVENT_INSTRUCTIONS], counters.page[1]->index != 0);
            }
            """;

    /// Runs several commands in one JVM, since starting one takes the guest seconds.
    static final class Guest {
        public static void main(String[] unused) {
            String crowd = String.join(",", Collections.nCopies(12, "instructions:u"));
            System.out.print(Cli.runHere("stat", "--json", "-o", "-", "-e", "{cycles:u,instructions:u}", "./family")
                    .output());
            System.out.print(Cli.runHere("stat", "--json", "-o", "-", "-e", crowd, "./family")
                    .output());
            System.out.print(Cli.runHere("doctor", "--json", "--self-test").out());
        }
    }

    private static List<String> lines;

    @BeforeAll
    static void boot() {
        Gcc.ARM64.compile(FAMILY, PmuVm.folder().resolve("family"), "-static", "-pthread");
        String header = Cli.runHere("events", "snippet", "cycles", "instructions", "--cpu-id", "GenuineIntel-6-9E")
                .output();
        Gcc.ARM64.compile(header + READER, PmuVm.folder().resolve("reader"), "-static");
        String script = "./reader && perf stat -x, -e instructions:u ./family 2>&1 && exec \"$@\"";
        List<String> command = Stream.concat(
                        Stream.of("sh", "-c", script, "sh"),
                        PmuVm.java("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", Guest.class).stream())
                .toList();
        lines = PmuVm.run(PmuVm.COUNTERS_64_BIT, command).output().lines().toList();
    }

    private static long perfsInstructions() {
        return Long.parseLong(lines.get(1).split(",", -1)[0]);
    }

    @Test
    void theHeaderCountsAKnownLoopFromUserSpace() {
        String[] words = lines.getFirst().split(" ", -1);
        assertThat(Long.parseLong(words[0])).isBetween(2_000_000L, 2_000_200L);
        assertThat(words[1]).isEqualTo("1");
    }

    @Test
    void instructionsAgreeWithPerf() {
        var json = Cli.json(lines.get(2));
        assertThat(json.at("/events/1/count").asLong())
                .isCloseTo(perfsInstructions(), withinPercentage(0.1))
                .isGreaterThan(160_000_000);
        assertThat(json.at("/metrics/0/value").asDouble())
                .as("instructions per cycle")
                .isCloseTo(0.5, within(0.001));
    }

    @Test
    void multiplexedCountsAreScaledAndShowTheirCoverage() {
        assertThat(Cli.json(lines.get(3)).get("events")).hasSize(12).allSatisfy(event -> {
            assertThat(event.get("status").asString()).isEqualTo("scaled");
            assertThat(event.get("coverage").asDouble()).isBetween(0.3, 0.7);
            assertThat(event.get("count").asLong()).isCloseTo(perfsInstructions(), withinPercentage(10));
        });
    }

    @Test
    void theDoctorFindsTheCountersAndProvesThem() {
        var json = Cli.json(lines.get(4));
        assertThat(json.at("/mechanisms/counters/detail").asString()).isEqualTo("6 at once");
        assertThat(json.at("/mechanisms/user_reads/works").asBoolean()).isTrue();
        assertThat(json.at("/mechanisms/pebs/works").asBoolean()).isFalse();
        assertThat(json.at("/self_tests/0/verdict").asString()).isEqualTo("passed");
        assertThat(json.at("/self_tests/0/detail").asString()).endsWith("of 3000000, read from user space");
    }
}

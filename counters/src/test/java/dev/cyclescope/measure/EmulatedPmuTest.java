package dev.cyclescope.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.PmuVm;
import dev.cyclescope.testing.Steady;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/// A real arm64 kernel and PMU driver, whose emulated counters are exact: each instruction takes two cycles.
@Steady
class EmulatedPmuTest {
    private static CompletableFuture<Map<String, String>> wide;
    private static CompletableFuture<Map<String, String>> narrow;

    @BeforeAll
    static void bootBothGuests() {
        Gcc.ARM64.library(KnownLoops.SOURCE, PmuVm.folder().resolve("libloops.so"));
        Executor ownThread = Thread.ofPlatform()::start;
        wide = CompletableFuture.supplyAsync(() -> run(PmuVm.COUNTERS_64_BIT, "wide"), ownThread);
        narrow = CompletableFuture.supplyAsync(() -> run(PmuVm.COUNTERS_32_BIT, "narrow"), ownThread);
    }

    private static Map<String, String> run(String cpu, String mode) {
        String output = PmuVm.run(
                        cpu,
                        PmuVm.java("-XX:TieredStopAtLevel=" + (mode.equals("narrow") ? 1 : 4), KnownLoops.class, mode))
                .output();
        System.out.print(output);
        return output.lines()
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }

    @Test
    void countsExactlyScalesWhenMultiplexedAndSeesMoreWork() {
        Map<String, String> seen = wide.join();
        assertThat(seen)
                .containsEntry("loop.reader", "USER")
                .containsEntry("loop.instructions:u", "2001")
                .containsEntry("loop.cycles:u", "4002")
                .containsEntry("default_events", "[cycles, instructions:u, instructions:k]")
                .containsEntry(
                        "more_work",
                        IntStream.range(0, 20)
                                .mapToObj(i -> 100 * i + 7)
                                .toList()
                                .toString())
                .containsEntry("multiplexed.reader", "USER");
        assertThat(Long.parseLong(seen.get("loop.exact"))).isGreaterThan(1980);
        // Code that the JIT had not finished with would take three times as many.
        assertThat(Long.parseLong(seen.get("empty_region"))).isLessThan(100);
        assertThat(seen.get("interrupts")).contains("arch_timer");
        assertThat(Double.parseDouble(seen.get("multiplexed.coverage"))).isBetween(0.3, 0.7);
        assertThat(Long.parseLong(seen.get("multiplexed.value"))).isCloseTo(20L << 24, withinPercentage(3));
    }

    @Test
    void countsPastTheRangeOf32BitCounters() {
        Map<String, String> seen = narrow.join();
        assertThat(seen).containsEntry("loop.instructions:u", "2001").containsEntry("huge.reader", "USER");
        assertThat(Long.parseLong(seen.get("huge.instructions:u"))).isCloseTo(2_400_000_002L, within(1000L));
        assertThat(Long.parseLong(seen.get("huge.r11:u"))).isCloseTo(4_800_000_004L, within(2000L));
        assertThat(Long.parseLong(seen.get("huge.cycles:u"))).isCloseTo(4_800_000_004L, within(2000L));
    }
}

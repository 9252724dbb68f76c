package dev.cyclescope.leaks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.testing.Outcome;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// A short run of what `./build bench leak` does 100,000 times.
class LeakTest {
    private static final int TIMES = 200;

    @Test
    void openingAndClosingLeavesNothingBehind() {
        List<String> lines =
                Outcome.of(Leaks.command(TIMES)).output().lines().skip(1).toList();
        assertThat(lines).hasSizeGreaterThan(9).allSatisfy(line -> {
            long[] gained = Stream.of(line.split(" ", -1))
                    .skip(1)
                    .mapToLong(Long::parseLong)
                    .toArray();
            assertThat(gained[0]).as("descriptors").isLessThanOrEqualTo(0);
            // The JVM's own threads and code come and go.
            assertThat(gained[1]).as("mappings").isLessThan(TIMES / 2);
            assertThat(gained[2]).as("heap").isLessThan(TIMES * 10_000);
            assertThat(gained[3]).as("native memory").isLessThan(TIMES * 100);
            // Neighbouring mappings merge, so a leaked one may show only here.
            assertThat(gained[4]).as("resident memory").isLessThan(TIMES * 250_000);
        });
    }
}

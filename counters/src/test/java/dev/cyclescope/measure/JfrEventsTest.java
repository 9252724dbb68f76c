package dev.cyclescope.measure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import org.junit.jupiter.api.Test;

class JfrEventsTest {
    private static void iterate(Measurement measurement, long slowTag) {
        for (int tag = 0; tag < 1000; tag++) {
            measurement.begin();
            if (tag == slowTag) {
                LockSupport.parkNanos(100_000_000);
            }
            measurement.end(tag);
        }
    }

    @Test
    void jfrPrintShowsSlowIterationsFromSnapshotsAndFromClosing() throws IOException {
        Path file = Scratch.folder().resolve("slow.jfr");
        Options slowOnly = Options.DEFAULT.withSlow(new Slow.Over(Duration.ofMillis(90)));
        try (var recording = new Recording()) {
            recording.start();
            try (var measurement = Measurement.open(slowOnly.withJfrEvents())) {
                iterate(measurement, 123);
                measurement.snapshot();
                iterate(measurement, 456);
            }
            try (var unasked = Measurement.open(slowOnly)) {
                iterate(unasked, 789);
                unasked.snapshot();
            }
            recording.dump(file);
        }
        String printed = Outcome.of(
                        System.getProperty("java.home") + "/bin/jfr", "print", "--events", "SlowIteration", file)
                .output();
        assertThat(printed)
                .containsSubsequence(
                        "tag = 123", "cause = \"blocked\"", "iteration = 1456", "tag = 456", "asleep or waiting")
                .containsPattern("took = \\d{3} ms")
                .contains("measuredThread = \"" + Thread.currentThread().getName())
                .doesNotContain("tag = 789");
    }
}

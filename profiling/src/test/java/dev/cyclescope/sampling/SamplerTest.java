package dev.cyclescope.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.Row;
import dev.cyclescope.profile.Rows;
import dev.cyclescope.profile.SampleReport;
import dev.cyclescope.profile.SortKey;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SamplerTest {
    private static volatile long sink;

    private static long scramble(long seed) {
        long value = seed;
        for (int i = 0; i < 100_000; i++) {
            value = value * 6364136223846793005L + (value >>> 17);
        }
        return value;
    }

    private static void work(long cpuMillis) {
        var threads = ManagementFactory.getThreadMXBean();
        for (long end = threads.getCurrentThreadCpuTime() + cpuMillis * 1_000_000;
                threads.getCurrentThreadCpuTime() < end; ) {
            sink = scramble(sink + 1);
        }
    }

    private static List<Row> rows(Path file, SortKey key) {
        try (var data = PerfData.open(file)) {
            Profile profile = SampleReport.of(data).profiles().getFirst();
            return Rows.of(profile, Set.of(key), _ -> true, 0);
        }
    }

    @Test
    void samplesARegionAndTheThreadsThatItStarts() throws InterruptedException, IOException {
        Path file = Scratch.folder().resolve("perf.data");
        try (var _ = Sampler.start(file)) {
            Thread.ofPlatform().name("latecomer").start(() -> work(300)).join();
        }
        Files.deleteIfExists(Path.of("/tmp/perf-" + ProcessHandle.current().pid() + ".map"));
        assertThat(rows(file, SortKey.COMM))
                .map(row -> row.origin().comm())
                .contains("latecomer")
                .noneMatch(comm -> comm.startsWith("cyclescope"));
        assertThat(rows(file, SortKey.SYMBOL))
                .anyMatch(row -> row.frame().symbol().contains("SamplerTest.") && row.self(0) > 30);
    }

    @Test
    void aThreadIsSampledAloneAndOnlyMeanwhile() {
        Path file = Scratch.folder().resolve("perf.data");
        work(50);
        var sampler = Sampler.start(
                new SamplingOptions().events("task-clock").period(1_000_000).leaveJvmsAlone(),
                Target.thisThread(),
                file);
        work(200);
        SamplingSummary summary = sampler.stop();
        work(200);
        assertThat(sampler.stop()).isEqualTo(summary);
        assertThat(summary.samples()).isBetween(100L, 300L);
        assertThat(rows(file, SortKey.TID)).singleElement().matches(row -> row.self(0) == summary.samples());
    }

    @Test
    void releasesItsDescriptorsWhetherOrNotItStarts() {
        var options = new SamplingOptions().leaveJvmsAlone();
        Sampler.start(options, Target.thisProcess(), Path.of("/dev/null")).close();
        assertThatThrownBy(() -> Sampler.start(options, Target.thisProcess(), Path.of("/nowhere/perf.data")))
                .hasMessage("cannot write /nowhere/perf.data: no such file or folder");
        assertThat(Outcome.of("ls", "-l", "/proc/" + ProcessHandle.current().pid() + "/fd")
                        .out())
                .doesNotContain("perf_event");
    }
}

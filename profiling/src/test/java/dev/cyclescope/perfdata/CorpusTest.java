package dev.cyclescope.perfdata;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.testing.Checkout;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Recordings from real machines give the values that perf reads from them.
class CorpusTest {
    static Stream<List<String>> expected() throws IOException {
        return Files.readAllLines(Checkout.sharedData("perf-data/EXPECTED.tsv")).stream()
                .skip(1)
                .map(line -> List.of(line.split("\t", -1)).subList(0, 9))
                .filter(row -> !row.getFirst().startsWith("bigendian"));
    }

    @ParameterizedTest
    @MethodSource("expected")
    void everyOrderGivesTheExpectedValues(List<String> row) throws Exception {
        Path file = Checkout.sharedData("perf-data/" + row.getFirst());
        try (var data = PerfData.open(file);
                var in = Files.newInputStream(file);
                var streamed = PerfData.read("-", in)) {
            assertThat(values(data, List.of(data.records()))).isEqualTo(row.subList(1, 9));
            assertThat(values(data, data.split(3).stream().map(Supplier::get).toList()))
                    .isEqualTo(row.subList(1, 9));
            assertThat(values(streamed, List.of(streamed.recordsByTime()))).isEqualTo(row.subList(1, 9));
            assertThat(String.valueOf(data.sampleCount())).isEqualTo(row.get(1));
            long time = 0;
            for (Records record = data.recordsByTime(); record.next(); ) {
                if (record.isSample()) {
                    assertThat(record.time()).isGreaterThanOrEqualTo(time);
                    assertThat(data.events()).contains(record.event());
                    time = record.time();
                } else {
                    assertThat(record.sideBand()).isNotNull();
                }
            }
        }
    }

    private static List<String> values(PerfData data, List<Records> parts) throws Exception {
        long period = 0;
        long branches = 0;
        long weight = 0;
        var lines = new ArrayList<String>();
        for (Records record : parts) {
            while (record.next()) {
                if (record.isSample()) {
                    Sample sample = record.sample();
                    period += sample.period();
                    branches += sample.branchCount();
                    weight += sample.hasWeight() ? sample.weight() : 0;
                    lines.add(record.tid() + " " + Long.toHexString(sample.ip()) + "\n");
                }
            }
        }
        Collections.sort(lines);
        byte[] digest = java.security.MessageDigest.getInstance("SHA-256")
                .digest(String.join("", lines).getBytes(UTF_8));
        Losses losses = data.losses();
        return Stream.of(
                        lines.size(),
                        period,
                        losses.lostRecords(),
                        losses.lostSamples(),
                        losses.throttles(),
                        branches,
                        weight,
                        HexFormat.of().formatHex(digest))
                .map(String::valueOf)
                .toList();
    }

    @Test
    void refusesABigEndianRecording() {
        Path file = Checkout.sharedData("perf-data/bigendian-pipe-power7.data");
        assertThatThrownBy(() -> PerfData.open(file)).hasMessageContaining("big-endian");
    }

    @Test
    void findsTheTraceOfAnIntelPtRecording() throws IOException {
        try (var data = PerfData.open(Checkout.sharedData("intel-pt/echo-skylake/perf.data"))) {
            var joined = new ByteArrayOutputStream();
            data.auxBuffers().forEach(buffer -> joined.writeBytes(buffer.data().toArray(JAVA_BYTE)));
            assertThat(joined.toByteArray())
                    .isEqualTo(Files.readAllBytes(Checkout.sharedData("intel-pt/echo-skylake/aux.bin")));
            assertThat(data.auxTraceInfo().orElseThrow().type()).isEqualTo(AuxTraceInfo.INTEL_PT);
            assertThat(data.text(Feature.CPU_ID).orElseThrow()).startsWith("GenuineIntel,6,");
        }
    }
}

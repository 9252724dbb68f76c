package dev.cyclescope.cli.dump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.pt.PacketKind;
import dev.cyclescope.pt.Packets;
import dev.cyclescope.pt.Pt;
import dev.cyclescope.pt.PtConfig;
import dev.cyclescope.pt.PtDecoder;
import dev.cyclescope.pt.TraceFile;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// Traces from real processors give the packets that libipt reads from them.
class PtCorpusTest {
    private static final Set<String> HASHED_WITH_FIELDS =
            Set.of("tnt_8 tnt_64 tip tip_pge tip_pgd fup ptw tsc mtc cyc cbr tma pip".split(" ", -1));

    private static Path corpus(String name) {
        return Checkout.sharedData("intel-pt/" + name);
    }

    /// The file itself, or each of the buffers that are stored back to back in it.
    private static List<Path> buffers(Path file) throws IOException {
        if (!file.endsWith("aux.bin")) {
            return List.of(file);
        }
        byte[] all = Files.readAllBytes(file);
        Path folder = Scratch.folder();
        var buffers = new ArrayList<Path>();
        for (String line : Files.readAllLines(file.resolveSibling("aux.map"))) {
            int[] range = Arrays.stream(line.split("\t", -1))
                    .mapToInt(word -> Integer.parseInt(word.replace("0x", ""), 16))
                    .toArray();
            buffers.add(Files.write(
                    folder.resolve("buffer" + buffers.size()), Arrays.copyOfRange(all, range[0], range[0] + range[1])));
        }
        return List.copyOf(buffers);
    }

    private static List<String> dump(Path file, String... options) throws IOException {
        var lines = new ArrayList<String>();
        for (Path buffer : buffers(file)) {
            var arguments = new ArrayList<Object>(List.of("dump", buffer));
            arguments.addAll(List.of(options));
            lines.addAll(Cli.runHere(arguments.toArray()).output().lines().toList());
        }
        return lines;
    }

    private static String sha256(List<String> lines) throws Exception {
        return HexFormat.of()
                .formatHex(
                        MessageDigest.getInstance("SHA-256").digest((String.join("\n", lines) + "\n").getBytes(UTF_8)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cyc-hello/trace.pt",
                "keeper-user/trace.pt",
                "echo-skylake/perf.data",
                "echo-skylake/aux.bin",
                "mtc-auxsample-1/perf.data",
                "ptwrite-windows/aux.bin"
            })
    void packetsAreTheExpectedOnes(String name) throws Exception {
        JsonNode expected = Cli.json(Files.readString(corpus(name).resolveSibling("expected.json")))
                .get("packets");
        var counts = new TreeMap<String, Long>();
        var hashed = new ArrayList<String>();
        for (String line : dump(corpus(name), "--show", "packets", "--fields", "kind,details")) {
            String kind = line.substring(0, line.indexOf(' '));
            counts.merge(kind, 1L, Long::sum);
            hashed.add(HASHED_WITH_FIELDS.contains(kind) ? line : kind);
        }
        var expectedCounts = new TreeMap<String, Long>();
        expected.get("counts")
                .properties()
                .forEach(count ->
                        expectedCounts.put(count.getKey(), count.getValue().asLong()));
        expectedCounts.remove("pad");
        assertThat(counts).isEqualTo(expectedCounts);
        assertThat(sha256(hashed)).isEqualTo(expected.at("/packet_sha256").asString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"cyc-hello/trace.pt", "keeper-user/trace.pt", "echo-skylake/aux.bin"})
    void paddingIsTheExpectedLength(String name) throws IOException {
        long bytes = 0;
        for (Path buffer : buffers(corpus(name))) {
            try (var file = TraceFile.open(buffer)) {
                Packets packets = PtDecoder.ofRaw(file.content(), Pt.code(""), PtConfig.UNKNOWN)
                        .packets(0);
                while (packets.next()) {
                    bytes += packets.kind() == PacketKind.PAD ? packets.sizeBytes() : 0;
                }
            }
        }
        assertThat(bytes)
                .isEqualTo(Cli.json(Files.readString(corpus(name).resolveSibling("expected.json")))
                        .at("/packets/counts/pad")
                        .asLong());
    }

    @Test
    void valuesAreTheExpectedOnes() throws Exception {
        JsonNode expected = Cli.json(Files.readString(corpus("ptwrite-windows/expected.json")))
                .at("/packets/ptwrite");
        List<String> payloads = dump(corpus("ptwrite-windows/aux.bin"), "--show", "ptwrites", "--fields", "payload");
        assertThat(payloads).hasSize(expected.get("count").asInt());
        assertThat(sha256(payloads)).isEqualTo(expected.get("payload_sha256").asString());
    }

    @Test
    void mtcsAreOnePeriodApart() throws IOException {
        List<Double> seconds = dump(
                        corpus("cyc-hello/trace.pt"),
                        "--show",
                        "packets",
                        "--fields",
                        "kind,time",
                        "--clocks",
                        "3,308/2,37")
                .stream()
                .filter(line -> line.startsWith("mtc"))
                .map(line -> Double.parseDouble(line.substring(4)))
                .toList();
        // Eight ticks of the crystal, each 154 of a 3.7 GHz TSC.
        assertThat((seconds.getLast() - seconds.getFirst()) * 1e9 / (seconds.size() - 1))
                .isBetween(332.9, 333.1);
    }

    @Test
    void aRecordingWithSamplesAndATraceShowsBoth() {
        JsonNode totals = Cli.json(Cli.runHere("report", "--json", corpus("mtc-auxsample-1/perf.data"))
                        .output())
                .get("totals");
        assertThat(totals.get("samples").asInt()).isEqualTo(253);
        assertThat(totals.get("errors").asInt(-1)).isZero();
    }
}

package dev.cyclescope.cli.report;

import static dev.cyclescope.perfdata.MadeUp.PID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.perfdata.MadeUp;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/// Reports on recordings whose content is known.
class ReportTest {
    private static final long MAIN = 0x1000;
    private static final long PARSE = 0x1100;
    private static final long ALLOC = 0x1200;

    private final Path stacks = new MadeUp(SampleField.CALLCHAIN)
            .process("app", "main", "parse", "alloc")
            .stack(1, MAIN)
            .stack(2, MAIN, PARSE, PARSE + 8)
            .stack(4, MAIN, PARSE, ALLOC)
            .stack(3, MAIN + 8, ALLOC)
            .finish();

    private static JsonNode report(Object... arguments) {
        return Cli.json(Cli.runHere(Stream.concat(Stream.of("report", "--json"), Stream.of(arguments))
                        .toArray())
                .output());
    }

    /// The given members of each element, as one line.
    private static List<String> lines(JsonNode array, String... pointers) {
        return array.valueStream()
                .map(row -> Stream.of(pointers)
                        .map(pointer -> row.at("/" + pointer).asString())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    @Test
    void countsSelfAndTotalWithRecursionOnce() {
        assertThat(lines(report(stacks).get("rows"), "symbol", "self", "total"))
                .containsExactly("alloc 7 7", "parse 2 6", "main 1 10");
        assertThat(Cli.runHere("report", stacks).output())
                .containsPattern("20.0% +60.0% +2 +\\[JIT] tid \\d+ +parse\n");
    }

    @Test
    void severalFilesMerge() {
        Path other = new MadeUp()
                .process("other", "spare", "alloc")
                .sample(PID, 0x1100)
                .finish();
        JsonNode both = report(stacks, other);
        assertThat(both.at("/totals/samples").asLong()).isEqualTo(11);
        assertThat(both.at("/totals/period").asLong()).isEqualTo(11_000);
        assertThat(lines(both.get("rows"), "symbol", "self")).startsWith("alloc 8");
        assertThat(lines(report(stacks, other, "--sort", "Comm").get("rows"), "comm", "self"))
                .containsExactly("app 10", "other 1");
    }

    @Test
    void showsCallersAndCallees() {
        assertThat(lines(report(stacks, "--callers", "alloc").at("/events/0/callers"), "depth", "symbol", "total"))
                .containsExactly("0 alloc 7", "1 parse 4", "2 main 4", "1 main 3");
        assertThat(lines(report(stacks, "--callees", "parse").at("/events/0/callees"), "depth", "symbol", "total"))
                .containsExactly("0 parse 6", "1 alloc 4", "1 parse 2");
        assertThat(Cli.runHere("report", stacks, "--callers", "free").err())
                .contains("no function in the recording has 'free'");
    }

    @Test
    void filtersAndSortsByThreadCpuAndTime() {
        Path file = new MadeUp(SampleField.CPU)
                .process("app", "main", "parse")
                .add(new SideBand.Comm(PID, 5, "worker", false))
                .at(2_000_000_000)
                .sample(PID, MAIN, 0)
                .sample(5, PARSE, 1)
                .at(3_000_000_000L)
                .sample(5, MAIN, 1)
                .finish();
        assertThat(lines(report(file, "--sort", "tid, cpu").get("rows"), "tid", "cpu", "self"))
                .containsExactly("5 1 2", PID + " 0 1");
        assertThat(lines(report(file, "--comm", "worker", "--time", ",2.5").get("rows"), "symbol", "self"))
                .containsExactly("parse 1");
        assertThat(lines(report(file, "-C", "0").get("rows"), "symbol", "self")).containsExactly("main 1");
        assertThat(lines(report(file, "--tid", 5, "--symbol", "ai").get("rows"), "symbol", "self"))
                .containsExactly("main 1");
        assertThat(Cli.runHere("report", stacks, "--sort", "cpu").err()).contains("record with --sample-cpu");
        assertThat(Cli.runHere("report", stacks, "--sort", "size").status()).isEqualTo(2);
    }

    @Test
    void findsHotAndMispredictedBranches() {
        Path file = new MadeUp(attr -> attr.set(EventAttr.Field.BRANCH_SAMPLE_TYPE, 8), SampleField.BRANCH_STACK)
                .process("app", "main", "parse")
                .sample(PID, MAIN, 3, MAIN + 4, PARSE, 1, PARSE + 9, MAIN + 5, 2, 0, 0, 0)
                .sample(PID, MAIN, 1, MAIN + 4, PARSE, 2)
                .finish();
        JsonNode json = report(file);
        assertThat(json.at("/totals/branch_entries").asLong()).isEqualTo(4);
        assertThat(lines(json.get("branches"), "from/symbol", "from/offset", "to/symbol", "count", "mispredicted"))
                .containsExactly("main 4 parse 2 1", "parse 9 main 1 0");
    }

    @Test
    void findsSlowLoadsAndContendedLines() {
        long loadFromL1 = 0x142;
        long loadModifiedElsewhere = 0x842 | (0x10 << 19);
        long storeToL1 = 0x144;
        Path file = new MadeUp(SampleField.ADDR, SampleField.WEIGHT_STRUCT, SampleField.DATA_SRC)
                .process("app", "reader", "writer")
                .sample(1, MAIN, 0x8000, 300, loadModifiedElsewhere)
                .sample(2, PARSE, 0x8008, 0, storeToL1)
                .sample(1, MAIN, 0x9000, 5, loadFromL1)
                .sample(2, MAIN, 0x9000, 7, loadFromL1)
                .finish();
        assertThat(Outcome.of("perf", "script", "-F", "addr,data_src", "-i", file)
                        .output())
                .containsPattern("8000 .*OP LOAD.LVL L3 hit.SNP HitM")
                .containsPattern("8008 .*OP STORE.LVL L1 hit");
        JsonNode memory = report(file).get("memory");
        assertThat(lines(memory.get("levels"), "level", "loads", "stores", "latency"))
                .containsExactly("L3 1 0 300", "L1 2 1 12");
        assertThat(lines(memory.get("code"), "symbol", "samples")).containsExactly("reader 3", "writer 1");
        assertThat(lines(memory.get("lines"), "address", "threads", "contended", "false_sharing"))
                .containsExactly("8000 2 true true", "9000 2 false false");
        assertThat(Cli.runHere("report", file).output()).contains("Lines contended between threads", "(false sharing)");
    }

    @Test
    void exportsTheSameStacksInEachFormat() throws IOException {
        Path folder = Scratch.folder();
        Cli.runHere(
                        "report",
                        stacks,
                        "--collapsed",
                        folder.resolve("c"),
                        "--pprof",
                        folder.resolve("p"),
                        "--flame",
                        folder.resolve("f"))
                .output();
        List<String> expected = List.of("main 1", "main;parse;parse 2", "main;parse;alloc 4", "main;alloc 3");
        assertThat(Files.readAllLines(folder.resolve("c")))
                .containsExactlyInAnyOrderElementsOf(
                        expected.stream().map("app;"::concat).toList());
        assertThat(pprofStacks(folder.resolve("p"))).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(Files.readString(folder.resolve("f")))
                .contains("<canvas", "arse", "lloc")
                .doesNotContain("src=");
    }

    private static List<String> pprofStacks(Path file) throws IOException {
        try (var in = new GZIPInputStream(Files.newInputStream(file))) {
            var profile = ByteBuffer.wrap(in.readAllBytes());
            var stacks = new ArrayList<String>();
            for (ByteBuffer sample : fields(profile, 2)) {
                var names = new ArrayList<String>();
                for (ByteBuffer locations = fields(sample, 1).getFirst(); locations.hasRemaining(); ) {
                    ByteBuffer line =
                            fields(withId(profile, 4, varint(locations)), 4).getFirst();
                    ByteBuffer function =
                            withId(profile, 5, varint(fields(line, 1).getFirst()));
                    names.addFirst(UTF_8.decode(fields(profile, 6)
                                    .get(varint(fields(function, 2).getFirst())))
                            .toString());
                }
                stacks.add(
                        String.join(";", names) + " " + varint(fields(sample, 2).getFirst()));
            }
            return stacks;
        }
    }

    private static ByteBuffer withId(ByteBuffer profile, int field, int id) {
        return fields(profile, field).stream()
                .filter(message -> varint(fields(message, 1).getFirst()) == id)
                .findFirst()
                .orElseThrow();
    }

    /// The bytes of each field with this number in a protocol buffer.
    private static List<ByteBuffer> fields(ByteBuffer message, int number) {
        var found = new ArrayList<ByteBuffer>();
        for (ByteBuffer in = message.duplicate(); in.hasRemaining(); ) {
            int tag = varint(in);
            int start = in.position();
            int length = varint(in);
            if ((tag & 7) == 2) {
                start = in.position();
                in.position(start + length);
            }
            if (tag >> 3 == number) {
                found.add(in.slice(start, in.position() - start));
            }
        }
        return found;
    }

    private static int varint(ByteBuffer in) {
        int first = in.get();
        return first >= 0 ? first : (first & 127) | (varint(in) << 7);
    }

    @Test
    void namesFromARecordingStayText() throws IOException {
        Path file = new MadeUp()
                .process("\u001b[2J", "</script><b>'a;b\u001b[31m")
                .sample(PID, MAIN)
                .finish();
        Path folder = Scratch.folder();
        assertThat(Cli.runHere("report", file, "--sort", "comm,symbol").output())
                .doesNotContain("\u001b")
                .contains("\\x1b[2J");
        assertThat(Cli.runHere("dump", file).output()).doesNotContain("\u001b");
        Cli.runHere("report", file, "--flame", folder.resolve("f"), "--collapsed", folder.resolve("c"))
                .output();
        assertThat(Files.readString(folder.resolve("f")))
                .doesNotContain("</script><b>")
                .contains("\\'a:b");
        assertThat(folder.resolve("c")).hasContent("?[2J;</script><b>'a:b?[31m 1");
    }

    @Test
    void anExportNeverReplacesARecording() throws IOException {
        long size = Files.size(stacks);
        assertThat(Cli.runHere("report", stacks, "--flame", stacks).status()).isEqualTo(2);
        assertThat(stacks).hasSize(size);
    }

    @Test
    void lossesAreInEveryForm() {
        Path file = new MadeUp()
                .process("app", "main")
                .sample(PID, MAIN)
                .add(new SideBand.Lost(42))
                .finish();
        assertThat(report(file).at("/totals/lost").asLong()).isEqualTo(42);
        assertThat(Cli.runHere("report", file).output()).contains("Lost: 42");
        assertThat(Cli.runHere("dump", file).err()).contains("42 samples or other records were lost");
    }

    @Test
    void theCorpusGivesItsTotalsAndALineForEachSample() throws IOException {
        List<String> rows = Files.readAllLines(Checkout.sharedData("perf-data/EXPECTED.tsv"));
        for (String row : rows.subList(1, rows.size())) {
            List<String> cells = List.of(row.split("\t", -1));
            Path file = Checkout.sharedData("perf-data/" + cells.getFirst());
            if (!cells.getFirst().startsWith("bigendian")) {
                JsonNode totals = report(file).get("totals");
                assertThat(Stream.of(
                                "samples", "period", "lost_records", "lost_samples", "throttles", "branch_entries"))
                        .as(row)
                        .map(name -> totals.get(name).asString())
                        .isEqualTo(cells.subList(1, 7));
                assertThat(Cli.runHere("dump", file).output().lines()).hasSize(Integer.parseInt(cells.get(1)));
                assertThat(Cli.runHere("report", file).status()).isZero();
                assertThat(Cli.runHere("dump", file, "--show", "records").status())
                        .isZero();
            }
        }
    }
}

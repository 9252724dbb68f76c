package dev.cyclescope.cli.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.pt.Synth;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/// `report` and `dump` on Intel PT traces of real programs.
@EnabledOnOs(architectures = "amd64", disabledReason = "pt-synth runs x86-64 programs")
class TraceReportTest {
    private static final String PROGRAM = """
            #include <csetjmp>
            #include <csignal>
            #include <cstdlib>
            #define OWN extern "C" __attribute__((noipa))
            static jmp_buf escape;
            static volatile int sink;
            OWN void leaf() { sink = 1; }
            OWN void tail() { leaf(); }
            OWN void jumper() { longjmp(escape, 1); }
            OWN void thrower(int depth) { if (depth == 0) throw 1; thrower(depth - 1); sink = 2; }
            OWN void handler(int) { sink = 3; }
            OWN void after_jump() { sink = atoi("4"); }
            OWN void after_throw() { sink = 5; }
            OWN void after_signal() { sink = 6; }
            int main() {
                for (int i = 0; i < 100; i++) {
                    tail();
                    if (!setjmp(escape)) jumper();
                    after_jump();
                }
                for (int i = 0; i < 3; i++) {
                    try { thrower(2); } catch (int) { after_throw(); }
                    signal(SIGUSR1, handler);
                    raise(SIGUSR1);
                    after_signal();
                }
            }
            """;

    private static Synth calls;
    private static Synth values;

    @BeforeAll
    static void trace() {
        Path program = Scratch.folder().resolve("calls");
        Outcome.of("g++", "-O2", "-o", program, Scratch.file("calls.cc", PROGRAM))
                .output();
        calls = Synth.of("--timing", program);
        values = Synth.of("--timing --overflow 20k:3k", Synth.compile("ptwrite"), 200);
    }

    private static Outcome run(Object first, Object... more) {
        return Cli.runHere(Stream.concat(Stream.of(first), Stream.of(more)).toArray());
    }

    private static JsonNode row(JsonNode report, String symbol) {
        return report.get("rows")
                .valueStream()
                .filter(row -> row.get("symbol").asString().equals(symbol))
                .findFirst()
                .orElseThrow();
    }

    private static long digest(String hexLines) {
        return hexLines.lines()
                .mapToLong(line -> Long.parseUnsignedLong(line, 16))
                .reduce(0, Synth::digest);
    }

    @Test
    void countsEachFunctionExactly() {
        JsonNode report = Cli.json(run("report", "--json", calls.perfData()).output());
        assertThat(report.at("/totals/instructions").asLong()).isEqualTo(calls.truth("instructions"));
        assertThat(report.at("/totals/taken_branches").asLong()).isEqualTo(calls.truth("taken_branches"));
        assertThat(report.get("warnings")).isEmpty();
        assertThat(row(report, "leaf").get("calls").asLong()).isEqualTo(100);
        assertThat(row(report, "leaf").get("self").asLong()).isEqualTo(200);
        assertThat(row(report, "tail").get("total").asLong()).isEqualTo(300);
        assertThat(row(report, "thrower").get("calls").asLong()).isEqualTo(9);
        // Three instructions take a nanosecond, and the time in the kernel is nobody's.
        assertThat(report.at("/events/0/time").asLong())
                .isCloseTo(calls.truth("instructions") / 3, withinPercentage(1));
        JsonNode flat = Cli.json(
                run("report", "--json", "--no-children", calls.perfData()).output());
        assertThat(row(flat, "main").get("self")).isEqualTo(row(report, "main").get("self"));
    }

    @Test
    void theTreeSurvivesTailCallsLongjmpExceptionsAndSignals() throws IOException {
        Path file = Scratch.folder().resolve("stacks");
        run("report", calls.perfData(), "--metric", "calls", "--collapsed", file)
                .output();
        List<String> stacks = Files.readAllLines(file).stream()
                .map(line -> line.replaceFirst(".*?;main;", ""))
                .toList();
        assertThat(stacks)
                .contains("tail;leaf 100", "after_jump 100", "after_signal 3", "thrower;thrower;thrower 3")
                .anyMatch(stack -> stack.matches("(main\\.cold;)?after_throw 3"))
                .anyMatch(stack -> stack.matches("(\\w*raise|gsignal);.*handler 3"))
                .anyMatch(stack -> stack.matches("after_jump;\\w*strto\\w* 100"));
    }

    @Test
    void printsATableAndTheGaps() {
        Outcome outcome = run("report", values.perfData());
        assertThat(outcome.output())
                .containsPattern("Self +Instructions +Calls +Time")
                .contains("Overflows: " + values.truth("overflows") + ".", "Time lost: ", "Between values: least ");
        assertThat(outcome.err()).contains("the processor dropped packets");
        assertThat(run("report", "--children", calls.perfData()).output()).containsPattern("Self +Total +Instructions");
    }

    @Test
    void summarisesValuesAndLostTime() {
        JsonNode report = Cli.json(run("report", "--json", values.perfData()).output());
        assertThat(report.at("/totals/ptwrites").asLong()).isEqualTo(values.truth("ptwrites"));
        assertThat(report.at("/totals/overflows").asLong()).isEqualTo(values.truth("overflows"));
        assertThat(report.at("/totals/errors").asLong(-1)).isZero();
        double cycles = (double) values.truth("cycles");
        // Visits to the kernel that fall in a gap are lost too.
        assertThat(report.at("/trace/lost_share").asDouble())
                .isBetween((double) values.truth("lost_instructions") / cycles, 0.25);
        double seenSeconds = cycles / 3e9 * (1 - report.at("/trace/lost_share").asDouble());
        assertThat(report.at("/ptwrite/per_second").asDouble())
                .isCloseTo((double) values.truth("ptwrites") / seenSeconds, withinPercentage(1));
        // A visit to the kernel takes a microsecond, and no interval spans an overflow as well.
        assertThat(report.at("/ptwrite/intervals/max").asLong()).isBetween(1000L, 1999L);
        assertThat(report.at("/ptwrite/sites/0/symbol").asString()).isEqualTo("walk");
    }

    @Test
    void dumpsInstructionsAndValues() {
        assertThat(digest(run("dump", values.perfData(), "--show", "instructions", "--fields", "ip")
                        .output()))
                .isEqualTo(values.truth("digest"));
        assertThat(digest(run("dump", values.raw(), "--show", "ptwrites", "--fields", "payload")
                        .output()))
                .isEqualTo(values.truth("ptwrite_digest"));
        assertThat(run("dump", values.perfData(), "--show", "instructions").output())
                .containsPattern("\nptwrite 4242 100\\.\\d{9} \\p{XDigit}+ walk\\+0x\\p{XDigit}+ ptwrite %r")
                .containsPattern("\n# gap at offset 0x\\p{XDigit}+.*: the processor dropped packets\n");
    }

    @Test
    void dumpsBranchesAndCalls() {
        assertThat(run("dump", calls.perfData(), "--fields", "kind,symoff,to_sym")
                        .output())
                .contains("\njump tail+0x0 leaf\n");
        assertThat(run("dump", calls.perfData(), "--show", "calls", "--fields", "kind,sym")
                        .output())
                .contains("\ncall tail\ncall leaf\nexit leaf\nexit tail\n");
    }

    private static List<JsonNode> timeline(Synth synth, Object... options) throws IOException {
        Path file = Scratch.folder().resolve("timeline.json");
        run(
                        "report",
                        Stream.concat(Stream.of(synth.perfData(), "--timeline", file), Stream.of(options))
                                .toArray())
                .output();
        List<JsonNode> events = Cli.json(Files.readString(file))
                .get("traceEvents")
                .valueStream()
                .toList();
        assertThat(events).map(event -> event.get("ts").asDouble()).isSorted();
        assertThat(named(events, "ph", "E")).isEqualTo(named(events, "ph", "B"));
        return events;
    }

    private static long named(List<JsonNode> events, String key, String value) {
        return events.stream()
                .filter(event -> event.path(key).asString("").equals(value))
                .count();
    }

    @Test
    void theTimelineHoldsCallsAndValuesWithinItsLimits() throws IOException {
        assertThat(named(timeline(calls), "name", "leaf")).isEqualTo(100);
        assertThat(named(timeline(calls, "--depth", 1), "ph", "B")).isBetween(1L, 3L);
        assertThat(named(timeline(values, "--depth", 0), "name", "ptwrite")).isEqualTo(values.truth("ptwrites"));
        assertThat(timeline(calls, "--time", "100.0001,100.00011"))
                .isNotEmpty()
                .allMatch(event -> Math.abs(event.get("ts").asDouble() - 100_000_105) <= 5);
    }

    @Test
    void twoRangesOfTimeAddUpToTheWhole() {
        long sum = 0;
        for (String range : List.of(",100.0002", "100.000200001,")) {
            sum += Cli.json(run("report", "--json", "--time", range, calls.perfData())
                            .output())
                    .at("/events/0/instructions")
                    .asLong();
        }
        assertThat(sum).isCloseTo(calls.truth("instructions"), within(1L));
    }

    @Test
    void rowsTellThreadsAndCpusApart() {
        Synth synth = Synth.of("--two-cpus --interrupts 9k", Synth.compile("threads"));
        JsonNode rows = Cli.json(run("report", "--json", "--sort", "tid", synth.perfData())
                        .output())
                .get("rows");
        assertThat(rows)
                .map(row -> row.get("tid") + " " + row.get("self"))
                .containsExactlyInAnyOrderElementsOf(synth.table("threads.tsv").stream()
                        .map(line -> line.get(0) + " " + line.get(1))
                        .toList());
        assertThat(run("report", "--tid", 4243, "--top", 0, synth.perfData()).output())
                .contains(" pong\n")
                .doesNotContain(" ping\n");
        assertThat(Cli.json(run("report", "--json", "--sort", "cpu", synth.perfData())
                                .output())
                        .get("rows"))
                .hasSize(2);
    }

    @Test
    void aRawRingDecodesWithAListSavedAnyWay() throws IOException {
        byte[] trace = Files.readAllBytes(calls.raw());
        byte[] ring = ByteBuffer.allocate(trace.length)
                .put(trace, trace.length - 0x1001, 0x1001)
                .put(trace, 0, trace.length - 0x1001)
                .array();
        Path file = Files.write(Scratch.folder().resolve("ring"), ring);
        String list = Files.readString(calls.images());
        for (byte[] saved : List.of(
                ("Address,Offset,Size,Path\r\n\r\n" + list.replace("\t", ",").replace("\n", "\r\n"))
                        .getBytes(StandardCharsets.UTF_8),
                ("\ufeff"
                                + list.replace("0x", "")
                                        .replaceAll("[^\t\n]+", "\"$0\"")
                                        .replace("\n", "\tnote\n"))
                        .getBytes(StandardCharsets.UTF_8))) {
            Path images = Files.write(Scratch.folder().resolve("images"), saved);
            assertThat(digest(run(
                                    "dump",
                                    file,
                                    "--wrap-at",
                                    "0X1001",
                                    "--images",
                                    images,
                                    "--show",
                                    "Instructions",
                                    "-F",
                                    "IP")
                            .output()))
                    .isEqualTo(calls.truth("digest"));
        }
    }

    @Test
    void aRawTraceMayComeThroughAPipe() {
        var command = new ProcessBuilder(Cli.command("report", "--json", "--images", calls.images(), "-"))
                .redirectInput(calls.raw().toFile());
        assertThat(Cli.json(Outcome.of(command, _ -> {}).output())
                        .at("/totals/instructions")
                        .asLong())
                .isEqualTo(calls.truth("instructions"));
    }

    @Test
    void thePracticeTraceDecodesCleanly() {
        JsonNode report = Cli.json(run("report", "--json", PracticeTrace.writeInto(Scratch.folder()))
                .output());
        assertThat(report.at("/totals/instructions").asLong()).isPositive();
        assertThat(report.at("/totals/errors").asLong(-1)).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            report RAW --wrap-at 999999999     | 1 | cannot wrap at 999999999
            report RAW --wrap-at middle        | 2 | write it like 4096 or 0x1000
            report DATA --wrap-at 1            | 2 | are for raw traces
            report DATA --threads 0            | 2 | --threads takes 1 to
            report RAW --images DATA           | 1 | :1: expected an address
            report RAW --time 1,2              | 1 | the rate of the trace's clock is unknown
            report RAW --clocks 16,1/1,1       | 1 | no processor has MTC period 16
            report DATA --depth 3              | 2 | goes with --timeline
            report DATA --timeline DATA        | 2 | would replace it
            report DATA --flame RAW            | 2 | would replace it
            report DATA RAW                    | 1 | cannot share a report
            dump RAW --show records            | 1 | is a raw trace
            dump DATA --show calls -F payload  | 2 | --fields has no 'payload'
            """)
    void refusesWithTheCause(String line, int status, String message) {
        Outcome outcome = Cli.runHere(Stream.of(line.split(" ", -1))
                .map(word -> word.equals("RAW") ? calls.raw() : word.equals("DATA") ? calls.perfData() : word)
                .toArray());
        assertThat(outcome.err()).contains(message);
        assertThat(outcome.status()).isEqualTo(status);
    }
}

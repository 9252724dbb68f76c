package dev.cyclescope.pt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.FunctionCounts;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.flow.TraceReport;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.profile.Frame;
import dev.cyclescope.profile.ReportOptions;
import dev.cyclescope.profile.Row;
import dev.cyclescope.profile.Rows;
import dev.cyclescope.profile.SortKey;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Steady;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/// Traces of real programs decode to what valgrind saw them execute.
@EnabledOnOs(architectures = "amd64", disabledReason = "pt-synth runs x86-64 programs")
@Steady
class RealProgramsTest {
    private static final String LIKE_HARDWARE = "--timing --pad --long-tnt --defer-tips --interrupts 7777";

    private static final class Digests implements FlowSink {
        final Map<Long, long[]> blocks = new HashMap<>();
        final Map<Integer, Long> byThread = new TreeMap<>();
        TracedThread thread;
        long addresses;
        long payloads;
        long times;
        long latest = NO_TIME;

        @Override
        public void thread(TracedThread now, long instructions) {
            thread = now;
        }

        @Override
        public void block(long first, long last, int instructions, long time) {
            long own = byThread.getOrDefault(thread.tid(), 0L);
            for (long ip : blocks.computeIfAbsent((first << 8) | instructions, _ -> addresses(first, instructions))) {
                addresses = Synth.digest(addresses, ip);
                own = Synth.digest(own, ip);
            }
            byThread.put(thread.tid(), own);
            note(time);
        }

        private long[] addresses(long first, int count) {
            return LongStream.iterate(first, new Disassembler(thread.code(), 64)::next)
                    .limit(count)
                    .toArray();
        }

        @Override
        public void event(FlowEvent event, long instructions, long time) {
            if (event instanceof FlowEvent.Value value) {
                payloads = Synth.digest(payloads, value.payload());
            }
            note(time);
        }

        private void note(long time) {
            if (time < latest) {
                throw new AssertionError("time went back from " + latest + " to " + time);
            }
            latest = time;
            times = Synth.digest(times, time);
        }
    }

    static Stream<Arguments> programsAndOptions() {
        String text = Synth.tool("src/peer.c").toString();
        List<List<Object>> commands = List.of(
                List.of(Synth.compile("corners")),
                List.of(Synth.compile("ptwrite"), 300),
                List.of("gzip", "-c", text),
                List.of("xz", "-0", "-T1", "-c", text),
                List.of("/usr/bin/python3", "-S", "-c", "pass"));
        List<String> options = List.of(
                "",
                "--noretcomp --timing --fup-on-ptw",
                "--overflow 20k:3k --psb-period 64",
                LIKE_HARDWARE + " --overflow 50k:1k");
        return commands.stream().flatMap(command -> options.stream().map(each -> arguments(each, command)));
    }

    @ParameterizedTest
    @MethodSource("programsAndOptions")
    void everyPassGivesTheTruth(String options, List<Object> command) {
        check(Synth.of("--max-instructions 3M " + options, command.toArray()));
    }

    @Test
    void twoThreadsMoveBetweenTwoCpus() {
        Synth synth = Synth.of("--two-cpus " + LIKE_HARDWARE, Synth.compile("threads"));
        assertThat(synth.table("threads.tsv")).hasSize(2);
        check(synth);
    }

    @Test
    void libiptAndPerfConfirmWhatPtSynthWrites() {
        assertThat(Outcome.of(Synth.tool("self-test")).output()).contains("checked threads --two-cpus");
    }

    private static void check(Synth synth) {
        try (var data = PerfData.open(synth.perfData())) {
            PtDecoder one = PtDecoder.of(data).withThreads(1);
            PtDecoder many = one.withThreads(3);
            var alone = new Digests();
            var shared = new Digests();
            FlowTotals totals = one.blocks(alone);
            assertThat(many.blocks(shared)).isEqualTo(totals);
            assertThat(List.of(shared.addresses, shared.payloads, shared.times))
                    .containsExactly(synth.truth("digest"), synth.truth("ptwrite_digest"), alone.times);
            assertThat(alone.addresses).isEqualTo(shared.addresses);
            for (List<String> thread : synth.table("threads.tsv")) {
                assertThat(alone.byThread)
                        .containsEntry(Integer.parseInt(thread.getFirst()), Synth.number(thread.get(2)));
            }
            var report = new TraceReport(many, ReportOptions.DEFAULT);
            assertThat(report.profile().sum(TraceReport.INSTRUCTIONS)).isEqualTo(synth.truth("instructions"));
            assertThat(report.totals()).isEqualTo(totals);
            checkAgainstTree(many.countFunctions().orElseThrow(), report);
            assertThat(one.countFunctions()).isEqualTo(many.countFunctions());
            assertThat(many.countBlocks().blocks()).isEqualTo(one.countBlocks().blocks());
            for (FlowTotals each : List.of(
                    totals, many.branches(new FlowSink() {}), many.countBlocks().totals())) {
                assertThat(List.of(
                                each.instructions(),
                                each.takenBranches(),
                                each.values(),
                                each.overflows(),
                                each.errors()))
                        .containsExactly(
                                synth.truth("instructions"),
                                synth.truth("taken_branches"),
                                synth.truth("ptwrites"),
                                synth.truth("overflows"),
                                0L);
            }
        }
    }

    /// Rounding, and the moments round an interrupt, may part the times a little.
    private static void checkAgainstTree(FunctionCounts counts, TraceReport tree) {
        assertThat(counts.totals()).isEqualTo(tree.totals());
        Map<Frame, List<FunctionCounts.Entry>> byFrame = counts.functions().stream()
                .collect(Collectors.groupingBy(entry -> entry.function().frame()));
        for (Row row : Rows.of(tree.profile(), Set.of(SortKey.SYMBOL), _ -> true, 0)) {
            List<FunctionCounts.Entry> entries = byFrame.getOrDefault(row.frame(), List.of());
            assertThat(List.of(
                            entries.stream()
                                    .mapToLong(FunctionCounts.Entry::instructions)
                                    .sum(),
                            entries.stream()
                                    .mapToLong(FunctionCounts.Entry::calls)
                                    .sum()))
                    .as(row.frame().symbol())
                    .containsExactly(row.self(TraceReport.INSTRUCTIONS), row.self(TraceReport.CALLS));
            long time = tree.clock() == Trace.Clock.NONE ? 0 : row.self(TraceReport.TIME);
            assertThat(entries.stream().mapToLong(FunctionCounts.Entry::time).sum())
                    .as(row.frame().symbol())
                    .isCloseTo(time, within(200 + time / 20));
        }
    }

    static Stream<Arguments> timedPrograms() {
        return Stream.of(
                arguments("--timing", List.of(Synth.compile("ptwrite"), 100)),
                arguments(
                        "--timing --noretcomp --pad --interrupts 999", List.of("gzip", "-c", Synth.tool("src/flow.c"))),
                arguments("--two-cpus --interrupts 9k", List.of(Synth.compile("threads"))));
    }

    /// perf dates a jump that comes just before a PSB by the PSB, and the two round differently.
    @ParameterizedTest
    @MethodSource("timedPrograms")
    void branchesHavePerfsTimes(String options, List<Object> command) {
        Synth synth = Synth.of(options, command.toArray());
        List<Long> perfs = Outcome.of(
                        "perf", "script", "-i", synth.perfData(), "--itrace=bw", "--ns", "-F", "time,flags")
                .output()
                .lines()
                .filter(line -> !line.contains("tr "))
                .map(line -> Long.parseLong(
                        line.substring(0, line.indexOf(':')).strip().replace(".", "")))
                .toList();
        List<Long> ours = branchAndValueTimes(synth.perfData());
        assertThat(ours).hasSameSizeAs(perfs);
        long[] differences = IntStream.range(0, ours.size())
                .mapToLong(i -> Math.abs(ours.get(i) - perfs.get(i)))
                .sorted()
                .toArray();
        assertThat(differences[differences.length * 99 / 100]).isLessThanOrEqualTo(1);
        assertThat(differences[differences.length - 1]).isLessThan(100);
    }

    private static List<Long> branchAndValueTimes(Path recording) {
        var times = new ArrayList<Long>();
        try (var data = PerfData.open(recording)) {
            PtDecoder.of(data).branches(new FlowSink() {
                @Override
                public void branch(BranchKind kind, long from, long to, long instructions, long time) {
                    if (kind.isNear()) {
                        times.add(time);
                    }
                }

                @Override
                public void event(FlowEvent event, long instructions, long time) {
                    if (event instanceof FlowEvent.Value) {
                        times.add(time);
                    }
                }
            });
        }
        return times;
    }
}

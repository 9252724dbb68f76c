package dev.cyclescope.symbols;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.perfdata.MadeUp;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.Sample;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.profile.CallTree;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.ReportOptions;
import dev.cyclescope.profile.Rows;
import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.profile.SampleReport;
import dev.cyclescope.profile.SortKey;
import dev.cyclescope.pt.DecoderFuzzing;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/// Gives any bytes to a parser, and uses all that it makes of them. Only a [CyclescopeException] may come of that.
///
/// `tools/fuzz.sh` runs it under Jazzer, and [MutationTest] on seeded damage.
public final class Fuzzing {
    /// The names in a recording lead to no file outside an empty folder.
    private static final ReportOptions OPTIONS = new ReportOptions(
            new SymbolOptions(
                    Optional.of(Scratch.folder()),
                    Optional.of(Scratch.file("kallsyms", "ffffffff81000000 T _text\n")),
                    UnaryOperator.identity()),
            SampleFilter.ALL,
            true,
            ReportOptions.DEFAULT.keys());

    private static final PerfData CLOCKED = new MadeUp(attr -> attr.clock(1)).open();
    private static String parser = "";

    private Fuzzing() {}

    /// The argument is the name of the parser.
    public static void fuzzerInitialize(String[] arguments) {
        parser = arguments[0];
    }

    public static void fuzzerTestOneInput(byte[] input) {
        parse(parser, input);
    }

    /// Writes the seeds of the parser that the first argument names into the folder that the second does.
    public static void main(String[] arguments) throws IOException {
        List<byte[]> seeds = seeds().get(arguments[0]);
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i));
        }
    }

    static Map<String, List<byte[]>> seeds() throws IOException {
        Path stacks = new MadeUp(SampleField.CALLCHAIN)
                .process("a", "main", "work")
                .map(0x40000, 0x1000, "/bin/a")
                .add(new SideBand.Fork(2, MadeUp.PID, 2, MadeUp.PID, false))
                .add(new SideBand.Lost(3))
                .stack(2, 0x40000, 0x1000, 0x1100)
                .finish();
        Path loads = new MadeUp(SampleField.ADDR, SampleField.BRANCH_STACK, SampleField.WEIGHT, SampleField.DATA_SRC)
                .process("b", "main")
                .sample(1, 0x1000, 0x5000, 1, 0x1000, 0x1010, 1, 40, 0x142)
                .finish();
        return Map.of(
                "pt",
                DecoderFuzzing.rawSeeds(),
                "pt-recording",
                DecoderFuzzing.recordingSeeds(),
                "perf-data",
                List.of(Files.readAllBytes(stacks), Files.readAllBytes(loads)),
                "jitdump",
                List.of(JitNamesTest.jitDump()),
                "perf-map",
                List.of("1000 20 one\r\n0x1010 0x20 two words\n".getBytes(StandardCharsets.UTF_8)));
    }

    /// Returns false if the input was refused.
    static boolean parse(String parser, byte[] input) {
        var content = MemorySegment.ofArray(input);
        var names = new JitSymbols();
        try {
            switch (parser) {
                case "perf-data" -> report(content);
                case "pt" -> DecoderFuzzing.raw(input);
                case "pt-recording" -> DecoderFuzzing.recording(input);
                case "jitdump" -> JitDump.read(content, CLOCKED, names);
                case "perf-map" -> PerfMap.read(content, 0, names);
                default -> throw new IllegalArgumentException("there is no parser " + parser);
            }
        } catch (CyclescopeException _) {
            return false;
        }
        var image = new JitImage("", () -> names, "");
        var everything = new Mapping(0, -1, 0, image, 0);
        for (long address : new long[] {0, 0x1000, 0x1018, 0x1100, Long.MIN_VALUE, -2}) {
            image.locate(everything, address, 250);
        }
        return true;
    }

    private static void report(MemorySegment content) {
        try (var data = PerfData.of("input", content)) {
            for (Records record = data.recordsByTime(); record.next(); ) {
                if (record.isSample()) {
                    readAll(record.sample());
                } else {
                    record.sideBand();
                }
            }
            var report = new SampleReport(OPTIONS);
            report.add(data);
            for (Profile profile : report.profiles()) {
                Rows.of(profile, Set.of(SortKey.values()), _ -> true, 0);
                new CallTree(profile, 0, 0).topDown();
            }
            report.branches().hottest();
            report.memory().lines();
        }
    }

    private static void readAll(Sample sample) {
        sample.raw();
        sample.aux();
        sample.userStack();
        sample.registers(SampleField.REGS_USER);
        sample.registers(SampleField.REGS_INTR);
        for (int i = 0; i < sample.readCount(); i++) {
            sample.readValue(i);
            sample.readEvent(i);
            sample.readTimeRunning();
        }
    }
}

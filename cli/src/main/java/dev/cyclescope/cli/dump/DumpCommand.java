package dev.cyclescope.cli.dump;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.report.Inputs;
import dev.cyclescope.cli.report.PracticeTrace;
import dev.cyclescope.cli.report.Recording;
import dev.cyclescope.cli.report.ReportCommand;
import dev.cyclescope.cli.report.TraceInputs;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.symbols.Symbols;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// `cyclescope dump`.
@Command(
        footer = {
            "%nExamples:",
            "  cyclescope dump perf.data --fields tid,ip",
            "  cyclescope dump --show records",
            "  cyclescope dump trace.pt --images images.tsv --show instructions"
        })
public final class DumpCommand implements Action {
    private static final long PART_BYTES = 8 << 20;

    /// What gets a line.
    enum Show {
        SAMPLES,
        RECORDS,
        PACKETS,
        INSTRUCTIONS,
        BRANCHES,
        CALLS,
        PTWRITES
    }

    @Option(
            names = "--show",
            paramLabel = "WHAT",
            description =
                    "samples (the default), or records of every type. Of a trace: branches (the default), packets, instructions, calls or ptwrites.")
    private @Nullable Show show;

    @Option(
            names = {"-F", "--fields"},
            paramLabel = "LIST",
            description = {
                "The columns, from: comm, pid, tid, cpu, time, event, type, size, period, ip, sym, dso, addr, phys_addr, "
                        + "weight, data_src, level, callchain, stack, brstack, read, raw, details.",
                "For a trace: comm, pid, tid, cpu, time, ip, sym, symoff, dso, insn, kind, to, to_sym, to_symoff, to_dso, depth, call, payload, size.",
                "For packets: buffer, offset, size, time, kind, details, payload, ip."
            })
    private @Nullable String fields;

    @Mixin
    private Inputs inputs = new Inputs();

    @Mixin
    private TraceInputs traces = new TraceInputs();

    @Override
    public int run(Terminal terminal) {
        if (inputs.files().size() > 1) {
            throw new UsageException("dump reads one recording at a time");
        }
        try (Recording recording = traces.open(inputs.files().getFirst(), inputs.symbols())) {
            if (show == Show.SAMPLES || show == Show.RECORDS || (show == null && recording.isSampled())) {
                printRecords(
                        recording
                                .data()
                                .orElseThrow(() -> new CyclescopeException(
                                        recording.name() + " is a raw trace, which has no records or samples")),
                        terminal);
            } else {
                new TraceDump(recording, fields, inputs.filter(), terminal).print(show);
            }
        }
        return 0;
    }

    private void printRecords(PerfData data, Terminal terminal) {
        boolean samplesOnly = show != Show.RECORDS;
        List<RecordField> columns = fields != null
                ? RecordField.parse(fields)
                : samplesOnly ? RecordField.forSamplesOf(data) : RecordField.parse("time,cpu,tid,type,details");
        SampleFilter filter = inputs.filter();
        filter.checkAgainst(data);
        boolean namesCode = columns.stream().anyMatch(RecordField::namesCode);
        boolean named = namesCode || !filter.comms().isEmpty() || columns.contains(RecordField.COMM);
        Symbols symbols = named ? Symbols.of(data, inputs.symbols()) : new Symbols(inputs.symbols());
        if (namesCode) {
            symbols.preload();
        }
        new InOrder<>(data.splitByTime(PART_BYTES), terminal.out()).print(out -> {
            var printer = new RecordPrinter(columns, filter, samplesOnly, symbols, new Lines(out));
            return part -> printer.print(part.get());
        });
        terminal.finish();
        ReportCommand.printWarnings(
                Stream.concat(data.warnings().stream(), symbols.warnings().stream())
                        .toList(),
                terminal);
    }

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        String recording = scratch.resolve("perf.data").toString();
        return List.of(
                List.of(recording),
                List.of(recording, "--fields", "tid,ip"),
                List.of(recording, "--show", "records"),
                List.of(PracticeTrace.writeInto(scratch), "--time", "0,0.000001"));
    }
}

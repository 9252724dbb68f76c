package dev.cyclescope.cli.dump;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.Units;
import dev.cyclescope.cli.dump.DumpCommand.Show;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.cli.report.Gaps;
import dev.cyclescope.cli.report.Recording;
import dev.cyclescope.cli.report.ReportCommand;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.pt.PtDecoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Prints one view of a trace, and then what it lacks.
record TraceDump(Recording recording, @Nullable String fields, SampleFilter filter, Terminal terminal) {
    void print(@Nullable Show chosen) {
        Show show = chosen == null ? Show.BRANCHES : chosen;
        Trace trace = recording.trace("--show " + Text.word(show));
        trace.checkFilter(filter);
        var lines = new Lines(terminal.out());
        var warnings = new ArrayList<>(recording.warnings());
        warnings.addAll(show == Show.PACKETS ? packets(trace, lines) : flow(trace, show, lines));
        lines.flush();
        terminal.finish();
        ReportCommand.printWarnings(warnings, terminal);
    }

    private List<String> packets(Trace trace, Lines lines) {
        if (!(trace instanceof PtDecoder decoder)) {
            throw new CyclescopeException(
                    "only Intel PT has packets, and " + recording.name() + " holds " + trace.mechanism());
        }
        long corrupt = new PacketPrinter(decoder, fields, filter, lines).print();
        return corrupt == 0
                ? List.of()
                : List.of("stretches of bytes that are no packet, shown as 'bad': " + Units.count(corrupt));
    }

    private List<String> flow(Trace trace, Show show, Lines lines) {
        var printer = new TracePrinter(trace, fields, filter, lines);
        FlowTotals totals = switch (show) {
            case INSTRUCTIONS -> printer.instructions();
            case CALLS -> printer.calls();
            case PTWRITES -> printer.values();
            default -> printer.branches();
        };
        var warnings = new ArrayList<>(Gaps.describe(totals));
        warnings.addAll(trace.warnings());
        if (show != Show.PTWRITES && totals.instructions() == 0 && totals.values() > 0) {
            warnings.add("no instructions were followed, but --show ptwrites has " + Units.count(totals.values())
                    + " values");
        }
        return warnings;
    }
}

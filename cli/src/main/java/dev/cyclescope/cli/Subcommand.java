package dev.cyclescope.cli;

import dev.cyclescope.cli.compare.CompareCommand;
import dev.cyclescope.cli.doctor.DoctorCommand;
import dev.cyclescope.cli.dump.DumpCommand;
import dev.cyclescope.cli.events.EventsCommand;
import dev.cyclescope.cli.jitter.JitterCommand;
import dev.cyclescope.cli.measure.MeasureCommand;
import dev.cyclescope.cli.msr.MsrCommand;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.overhead.OverheadCommand;
import dev.cyclescope.cli.prefetch.PrefetchCommand;
import dev.cyclescope.cli.record.RecordCommand;
import dev.cyclescope.cli.report.ReportCommand;
import dev.cyclescope.cli.stat.StatCommand;
import dev.cyclescope.cli.trace.TraceCommand;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/// The commands, in the order that the overview lists them.
@SuppressWarnings("ImmutableEnumChecker")
enum Subcommand {
    // Iteration by iteration.
    MEASURE("Time code iteration by iteration, and say why each slow one was slow.", () -> new MeasureCommand()),
    COMPARE("Tell whether two results of measure differ by more than noise.", () -> new CompareCommand()),
    JITTER("Spin on some CPUs, and say what takes them away.", () -> new JitterCommand()),

    // Whole processes and machines.
    STAT("Count events for a command, a process or the machine.", () -> new StatCommand()),
    EVENTS("Find events, and the bits that program them.", () -> new EventsCommand()),
    PREFETCH("Turn hardware prefetchers off, and see what each does for a command.", () -> new PrefetchCommand()),
    MSR("Read, decode and program the counters' registers.", () -> new MsrCommand()),
    DOCTOR("Show what works on this machine, and how to fix what does not.", () -> new DoctorCommand()),

    // Recordings.
    RECORD("Sample a command, a process or the machine into a perf.data file.", () -> new RecordCommand()),
    TRACE("Record every branch of a command or a process, with Intel PT, BTS or stepping.", () -> new TraceCommand()),
    REPORT("Show where the time, the branches and the slow loads of a recording went.", () -> new ReportCommand()),
    DUMP("Print the content of a recording in time order.", () -> new DumpCommand()),

    // What all that costs.
    OVERHEAD("Measure how much reading, sampling and tracing slow a program here.", () -> new OverheadCommand()),
    ;

    private final String summary;
    private final Supplier<Action> action;

    Subcommand(String summary, Supplier<Action> action) {
        this.summary = summary;
        this.action = action;
    }

    Action create() {
        return action.get();
    }

    static Optional<Subcommand> named(String word) {
        return Arrays.stream(values())
                .filter(command -> command.word().equals(word))
                .findFirst();
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    String summary() {
        return summary;
    }

    static String overview() {
        var table = new Table("ll").indent(2);
        for (Subcommand command : values()) {
            table.row(command.word(), command.summary);
        }
        return "What the processor did while your code ran, and what looking cost.\n\n"
                + "Usage: cyclescope COMMAND [OPTION...]\n\n" + table
                + "\nFor a command's options and an example: cyclescope COMMAND --help\n";
    }
}

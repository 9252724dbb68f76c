package dev.cyclescope.cli.jitter;

import dev.cyclescope.Units;
import dev.cyclescope.cli.causes.CausesText;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.CauseGroup;
import dev.cyclescope.measure.CpuJitter;
import dev.cyclescope.measure.SlowIteration;
import java.util.ArrayList;
import java.util.List;

/// The report of `jitter`, for the terminal.
final class JitterText {
    private JitterText() {}

    static void print(Stalled result, boolean list, Terminal terminal) {
        terminal.print(title(result) + "\n");
        for (CpuJitter cpu : result.cpus()) {
            terminal.print("\n" + summary(cpu) + "\n" + (cpu.causes().isEmpty() ? "" : causes(cpu)));
            sentences(cpu)
                    .forEach(sentence ->
                            terminal.print(CausesText.wrapped(sentence).indent(2)));
            if (list) {
                cpu.stalls().forEach(stall -> terminal.print(line(cpu, stall)));
            }
        }
        String limits = CausesText.limits(result.unwatched(), result.notes());
        terminal.print(limits.isEmpty() ? "" : "\n" + limits);
    }

    static String title(Stalled result) {
        return "Stalls over " + Units.duration((double) result.threshold().toNanos())
                + (result.stopped() ? "; stopped early" : "");
    }

    static String summary(CpuJitter cpu) {
        return "CPU " + cpu.cpu() + " lost " + percent(cpu.share(cpu.lostNanos())) + " of "
                + Units.duration((double) cpu.spunNanos()) + " in "
                + Units.count(cpu.stalls().size()) + (cpu.stalls().size() == 1 ? " stall" : " stalls");
    }

    /// Finer than elsewhere, since a tuned CPU loses thousandths of a percent.
    private static String percent(double fraction) {
        return fraction > 0 && fraction < 1e-5 ? "<0.001%" : Units.decimal(100 * fraction, 3) + "%";
    }

    static Table causes(CpuJitter cpu) {
        var table = new Table("lrrrrrl")
                .indent(2)
                .row("cause", "stalls", "a second", "every", "of time", "worst", "evidence in the worst");
        for (CauseGroup group : cpu.causes()) {
            Long period = cpu.periodNanos().get(group.cause());
            table.row(
                    group.cause().label(),
                    Units.count(group.iterations()),
                    Units.decimal(cpu.perSecond(group.iterations()), 1),
                    period == null ? "" : Units.duration((double) period),
                    percent(cpu.share(group.excessNanos())),
                    Units.duration((double) group.worst().nanos()),
                    group.worst().evidence().getOrDefault(group.cause(), ""));
            if (group.kinds().size() > 1) {
                table.row("", "", "", "", "", "", "all: " + CausesText.kinds(group.kinds()));
            }
        }
        return table;
    }

    static List<String> sentences(CpuJitter cpu) {
        var sentences = new ArrayList<String>();
        if (!cpu.interrupts().isEmpty()) {
            sentences.add("The kernel counted " + CausesText.kinds(cpu.interrupts()) + ".");
        }
        if (cpu.causes().stream().anyMatch(group -> group.cause() == Cause.UNEXPLAINED)) {
            boolean allWatched = !cpu.unwatched().containsKey(Cause.PREEMPTED)
                    && !cpu.unwatched().containsKey(Cause.INTERRUPT);
            sentences.add((allWatched ? "The unexplained ones point to a hypervisor or firmware. " : "")
                    + (cpu.stealNanos().isPresent()
                            ? CausesText.steal(cpu.stealNanos().getAsLong())
                            : ""));
        }
        return sentences;
    }

    private static String line(CpuJitter cpu, SlowIteration stall) {
        return "  CPU %d  %12s s  %8s  %s\n"
                .formatted(
                        cpu.cpu(),
                        Units.decimal((double) Stalled.nanosInto(cpu, stall) / 1e9, 6),
                        Units.duration((double) stall.nanos()),
                        Text.safe(stall.explanation()));
    }
}

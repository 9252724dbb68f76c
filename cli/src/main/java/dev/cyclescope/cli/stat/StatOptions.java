package dev.cyclescope.cli.stat;

import dev.cyclescope.cli.EventListsOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.msr.CpuOptions;
import dev.cyclescope.process.RunningProcess;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.EventSet;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.stat.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The options that say what `stat` counts.
final class StatOptions {
    @Option(
            names = {"-e", "--event"},
            paramLabel = "EVENTS",
            description = "Events, written as for perf; see: cyclescope events list")
    private List<String> events = new ArrayList<>();

    @Option(
            names = {"-d", "--detailed"},
            description = "Add loads and misses in the L1 and last-level caches.")
    private boolean detailed;

    @Option(names = "--topdown", description = "Count level 1 of top-down analysis.")
    private boolean topdown;

    @Option(names = "--memory", description = "Count the machine's memory bandwidth.")
    private boolean memory;

    @Mixin
    EventListsOption lists = new EventListsOption();

    @Option(
            names = {"-p", "--pid"},
            split = ",",
            paramLabel = "PID",
            description = "Count running processes.")
    private List<Integer> pids = new ArrayList<>();

    @Option(
            names = {"-t", "--tid"},
            split = ",",
            paramLabel = "TID",
            description = "Count running threads.")
    private List<Integer> tids = new ArrayList<>();

    @Option(
            names = {"-a", "--all-cpus"},
            description = "Count everything on every CPU.")
    private boolean allCpus;

    @Option(
            names = {"-C", "--cpu"},
            paramLabel = "CPUS",
            description = "Count everything on some CPUs, such as 0-3,8.")
    private @Nullable String cpus;

    @Option(
            names = {"-A", "--no-aggr"},
            description = "Show each CPU.")
    private boolean perCpu;

    @Option(names = "--per-core", description = "Show each core, with its SMT siblings side by side.")
    private boolean perCore;

    @Option(names = "--per-socket", description = "Show each socket.")
    private boolean perSocket;

    @Option(
            names = "--direct",
            description = "With -a or -C: program the registers, and not through perf events. Needs root.")
    private boolean direct;

    boolean isDirect() {
        return direct;
    }

    Stat stat(List<String> command) {
        Stat stat = Stat.of(events.toArray(String[]::new)).on(target(command)).by(breakdown());
        stat = direct ? stat.direct() : stat;
        stat = detailed && events.isEmpty() ? stat.with(EventSet.DEFAULT) : stat;
        stat = detailed ? stat.with(EventSet.CACHES) : stat;
        stat = topdown ? stat.with(EventSet.TOPDOWN) : stat;
        return memory ? stat.with(EventSet.MEMORY) : stat;
    }

    private boolean onCpus() {
        return allCpus || cpus != null;
    }

    private Target target(List<String> command) {
        boolean running = !pids.isEmpty() || !tids.isEmpty();
        if (direct && !onCpus()) {
            throw new UsageException("--direct counts whole CPUs, and needs -C or -a");
        }
        if (running && onCpus()) {
            throw new UsageException("count either processes (-p, -t) or CPUs (-a, -C)");
        }
        if (running) {
            return new Target.Running(Stream.concat(
                            pids.stream().map(RunningProcess::of), tids.stream().map(RunningProcess::ofThread))
                    .toList());
        }
        if (onCpus()) {
            return cpus == null ? Target.Cpus.ALL : CpuOptions.checked(cpus);
        }
        if (command.isEmpty()) {
            throw new UsageException("give a command to count, a process with -p, or all CPUs with -a");
        }
        return new Target.Command();
    }

    private Breakdown breakdown() {
        int chosen = (perCpu ? 1 : 0) + (perCore ? 1 : 0) + (perSocket ? 1 : 0);
        if (chosen > (onCpus() ? 1 : 0)) {
            throw new UsageException(
                    chosen > 1
                            ? "choose one of -A, --per-core and --per-socket"
                            : "-A, --per-core and --per-socket need -a or -C");
        }
        return perCpu ? Breakdown.CPU : perCore ? Breakdown.CORE : perSocket ? Breakdown.SOCKET : Breakdown.NONE;
    }

    /// The target, in words.
    String describe(List<String> command) {
        if (onCpus()) {
            return cpus == null ? "all CPUs" : "CPU " + cpus;
        }
        var parts = new StringJoiner(", ").setEmptyValue("'" + String.join(" ", command) + "'");
        pids.forEach(pid -> parts.add("process " + pid));
        tids.forEach(tid -> parts.add("thread " + tid));
        return parts.toString();
    }
}

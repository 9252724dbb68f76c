package dev.cyclescope.overhead;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.Units;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.internal.cpu.WorkLoop;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.tracing.TraceMechanism;
import dev.cyclescope.tracing.TraceOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/// What it costs to record every branch.
final class TracingCosts {
    private static final long PT_RUN_NANOS = 10_000_000;
    private static final int BTS_TURNS = 50_000;
    private static final int STEPPED_TURNS = 2000;
    private static final long PROGRAM_ADDRESS = 0x400000;
    private static final int PROGRAM_HEADER_BYTES = 120;

    private final Bench bench;

    TracingCosts(Bench bench) {
        this.bench = bench;
    }

    List<Series> ofBts() {
        return byBranch(TraceMechanism.BTS, BTS_TURNS, "; it suits short stretches, and Intel PT the rest");
    }

    List<Series> ofStepping() {
        return byBranch(TraceMechanism.STEP, STEPPED_TURNS, "; narrow the trace with --function or --max-branches");
    }

    private List<Series> byBranch(TraceMechanism mechanism, int turns, String cure) {
        if (!bench.settings.command.isEmpty()) {
            Workload command = Workload.Command.silenced(bench.settings.command);
            return List.of(byBranch(mechanism, command, command, 1, cure));
        }
        var series = new ArrayList<Series>();
        for (WorkLoop.Kind kind : WorkLoop.Kind.values()) {
            // A process cannot step itself.
            Workload traced = mechanism == TraceMechanism.STEP ? program(kind, turns) : bench.loop(kind, turns);
            series.add(byBranch(
                    mechanism,
                    bench.magnified(kind, turns),
                    traced,
                    WorkLoop.Kind.values().length - series.size(),
                    cure));
        }
        return List.copyOf(series);
    }

    private Series byBranch(TraceMechanism mechanism, Workload plain, Workload traced, int left, String cure) {
        List<Supplier<Traced>> arms = List.of(
                () -> Traced.plain(bench, plain), () -> Traced.of(bench, traced, new TraceOptions().with(mechanism)));
        Rounds<Traced> rounds = bench.run(plain, left, arms, Traced::nanos);
        // The trace of a loop also holds the JVM's branches round it.
        ToDoubleFunction<Traced> branches =
                run -> traced instanceof Workload.Loop loop ? (double) loop.takenBranches() : run.branches();
        boolean whole = rounds.of(1).stream().allMatch(Traced::whole);
        Estimate cost = rounds.estimate(round ->
                (round.get(1).nanos() - (round.get(1).whole() ? round.get(0).nanos() : 0))
                        / Math.max(1, branches.applyAsDouble(round.get(1))));
        Figures figures = new Figures()
                .median(Figure.TAKEN_BRANCHES, rounds, 1, branches)
                .put(Figure.NANOS_PER_BRANCH, cost)
                .total(Figure.LOST, rounds, 1, Traced::losses);
        Estimate slowdown = rounds.change(1, Traced::nanos);
        if (whole) {
            figures.put(Figure.SLOWDOWN, slowdown);
        }
        String advice = !Figures.isPositive(cost)
                ? "The difference is within the noise."
                : (whole
                                ? "It runs " + Units.amount(1 + slowdown.value()) + " times as long"
                                : "Only its start was traced")
                        + ", and each million taken branches add " + Units.duration(1e6 * cost.value()) + cure + ".";
        return bench.series(mechanism.title(), plain.name(), rounds, List.of(figures.at("")), Map.of(), advice);
    }

    /// The loop as a static ELF file of one segment.
    private Workload program(WorkLoop.Kind kind, int turns) {
        byte[] code = WorkLoop.program(kind, turns);
        long bytes = PROGRAM_HEADER_BYTES + (long) code.length;
        byte[] content = new Packer()
                .i32(0x464c457f, 0x010102, 0, 0) // 64 bits, little-endian
                .i32((62 << 16) | 2, 1) // an executable for x86-64
                .i64(PROGRAM_ADDRESS + PROGRAM_HEADER_BYTES, 64, 0) // the entry, the segments, and no sections
                .i32(0, (56 << 16) | 64, 1, 0)
                .i32(1, 5) // loaded, to be read and run
                .i64(0, PROGRAM_ADDRESS, PROGRAM_ADDRESS, bytes, bytes, 4096)
                .bytes(code)
                .toBytes();
        Path file = bench.lab.file(kind.name());
        try {
            Files.setPosixFilePermissions(Files.write(file, content), PosixFilePermissions.fromString("rwx------"));
        } catch (IOException failure) {
            throw new CyclescopeException("cannot write " + file + ": " + failure.getMessage(), failure);
        }
        return new Workload.Command(kind.name(), List.of(file.toString()));
    }

    List<Series> ofPt() {
        var levels = new ArrayList<TraceOptions.Timing>();
        for (TraceOptions.Timing level : TraceOptions.Timing.values()) {
            bench.lab
                    .rig
                    .obstacle(new TraceOptions().timing(level))
                    .ifPresentOrElse(why -> bench.missing.put("timing " + word(level), why), () -> levels.add(level));
        }
        var series = new ArrayList<Series>();
        List<Workload> workloads = bench.workloads(PT_RUN_NANOS);
        for (Workload workload : workloads) {
            var arms = new ArrayList<Supplier<Traced>>(List.of(() -> Traced.plain(bench, workload)));
            levels.forEach(level -> arms.add(() -> Traced.of(bench, workload, new TraceOptions().timing(level))));
            Rounds<Traced> rounds = bench.run(workload, workloads.size() - series.size(), arms, Traced::nanos);
            var points = new ArrayList<Series.Point>();
            for (TraceOptions.Timing level : levels) {
                int arm = 1 + points.size();
                points.add(new Figures()
                        .median(Figure.MEGABYTES_PER_SECOND, rounds, arm, run -> 1e3 * run.bytes() / run.nanos())
                        .put(Figure.SLOWDOWN, rounds.change(arm, Traced::nanos))
                        .total(Figure.LOST, rounds, arm, Traced::losses)
                        .total(Figure.OVERFLOWS, rounds, arm, Traced::overflows)
                        .at("timing " + word(level)));
            }
            series.add(bench.series(
                    TraceMechanism.PT.title(), workload.name(), rounds, points, Map.of(), adviceOnPt(points)));
        }
        return series;
    }

    private static String adviceOnPt(List<Series.Point> points) {
        Optional<Series.Point> finest = points.stream()
                .takeWhile(point -> point.get(Figure.LOST).value()
                                + point.get(Figure.OVERFLOWS).value()
                        == 0)
                .reduce((_, finer) -> finer);
        return finest.map(point -> "For the most detail with no holes, use --" + point.setting() + ", which writes "
                        + Figure.MEGABYTES_PER_SECOND.format(point.get(Figure.MEGABYTES_PER_SECOND)) + " MB/s"
                        + (Figures.isPositive(point.get(Figure.SLOWDOWN))
                                ? " and costs " + Figure.SLOWDOWN.format(point.get(Figure.SLOWDOWN)) + "."
                                : "; its slowdown is within the noise."))
                .orElse("Even the coarsest timing leaves holes; use a larger buffer, a snapshot or an address filter.");
    }

    private static String word(TraceOptions.Timing level) {
        return level.name().toLowerCase(Locale.ROOT);
    }
}

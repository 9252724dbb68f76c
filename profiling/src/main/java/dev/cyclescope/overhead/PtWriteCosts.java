package dev.cyclescope.overhead;

import dev.cyclescope.Units;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.tracing.TraceOptions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/// Writes sequence numbers ever further apart, and looks for them in the trace.
final class PtWriteCosts {
    private static final List<Integer> WORK_CYCLES = List.of(0, 4, 8, 16, 32, 64, 256, 1024);
    private static final int CYCLES_FOR_A_RUN = 4_000_000;
    private static final int MOST_WRITES = 50_000;
    /// A smaller slowdown is no stall.
    private static final double STALL = 0.02;

    private record Variant(int bits, boolean fup) {
        TraceOptions options() {
            TraceOptions options = new TraceOptions().noBranches().ptwrite();
            return fup ? options.ptwriteAddresses() : options;
        }
    }

    private static final List<Variant> VARIANTS =
            List.of(new Variant(32, false), new Variant(64, false), new Variant(32, true), new Variant(64, true));

    private final Bench bench;
    /// For each amount of work.
    private final List<Rounds<Traced>> experiments = new ArrayList<>();

    PtWriteCosts(Bench bench) {
        this.bench = bench;
    }

    List<Series> measure() {
        for (int work : WORK_CYCLES) {
            Workload plain = loop(0, work);
            var arms = new ArrayList<Supplier<Traced>>(List.of(() -> Traced.plain(bench, plain)));
            for (Variant variant : VARIANTS) {
                Workload writing = loop(variant.bits, work);
                arms.add(() -> Traced.of(bench, writing, variant.options()));
            }
            experiments.add(bench.run(plain, WORK_CYCLES.size() - experiments.size(), arms, Traced::nanos));
        }
        return VARIANTS.stream().map(this::series).toList();
    }

    private static long writes(int work) {
        return Math.min(MOST_WRITES, CYCLES_FOR_A_RUN / (work + 1));
    }

    private Workload loop(int bits, int work) {
        LongUnaryOperator loop = bench.lab.rig.ptWrites(bits, work);
        return new Workload.Loop(work + " cycles apart", () -> loop.applyAsLong(writes(work)), writes(work));
    }

    private Series series(Variant variant) {
        int arm = 1 + VARIANTS.indexOf(variant);
        // The work is a chain of additions, of one cycle each.
        int most = WORK_CYCLES.getLast();
        double nanosPerCycle = experiments.getLast().centre(0, Traced::nanos).value() / (double) (most * writes(most));
        var points = new ArrayList<Series.Point>();
        for (Rounds<Traced> rounds : experiments) {
            int work = WORK_CYCLES.get(points.size());
            double writes = (double) writes(work);
            points.add(new Figures()
                    .put(Figure.WORK_CYCLES, work)
                    .median(Figure.WRITES_PER_SECOND, rounds, arm, run -> 1e9 * writes / run.nanos())
                    .put(Figure.SLOWDOWN, rounds.change(arm, Traced::nanos))
                    .put(Figure.CYCLES_PER_WRITE, rounds.centre(arm, run -> run.nanos() / nanosPerCycle / writes))
                    .put(Figure.ADDED_CYCLES, rounds.difference(arm, run -> run.nanos() / nanosPerCycle / writes))
                    .total(Figure.LOST, rounds, arm, run -> writes - run.values())
                    .total(Figure.OVERFLOWS, rounds, arm, Traced::overflows)
                    .at(""));
        }
        Estimate backToBack = points.getFirst().get(Figure.CYCLES_PER_WRITE);
        Figures figures = new Figures().put(Figure.CYCLES_PER_WRITE, backToBack);
        Optional<Series.Point> lossy = points.reversed().stream()
                .filter(point -> point.get(Figure.LOST).value() > 0)
                .findFirst();
        lossy.ifPresent(point -> figures.put(Figure.LOSS_BEGINS_AT, point.get(Figure.WRITES_PER_SECOND)));
        Optional<Series.Point> safe = points.reversed().stream()
                .takeWhile(point -> point.get(Figure.LOST).value() == 0
                        && point.get(Figure.SLOWDOWN).low() <= STALL)
                .min(Comparator.comparingDouble(
                        point -> point.get(Figure.WORK_CYCLES).value()));
        safe.ifPresent(point -> figures.put(Figure.SAFE_WRITES_PER_SECOND, point.get(Figure.WRITES_PER_SECOND)));
        String advice = "Back to back, a write takes " + Units.amount(backToBack.value()) + " cycles. "
                + lossy.map(point -> "Values are lost from " + millions(point) + " on. ")
                        .orElse("No value was lost. ")
                + safe.map(point -> "For neither loss nor stalling, leave "
                                + Figure.WORK_CYCLES.format(point.get(Figure.WORK_CYCLES)) + " cycles between writes: "
                                + millions(point) + ".")
                        .orElse("Leave more than " + Units.count(most)
                                + " cycles between writes, since even those lose values or stall.");
        return bench.series(
                variant.bits + " bits" + (variant.fup ? " with FUP" : ""),
                "",
                experiments.getLast(),
                points,
                figures.toMap(),
                advice);
    }

    private static String millions(Series.Point point) {
        return Units.amount(point.get(Figure.WRITES_PER_SECOND).value() / 1e6) + " million a second";
    }
}

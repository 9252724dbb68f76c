package dev.cyclescope.overhead;

import dev.cyclescope.Units;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.perfdata.Losses;
import dev.cyclescope.sampling.SamplingOptions;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/// Sweeps the period of each way of sampling, and fits the cost of a sample.
final class SamplingCosts {
    private static final long RUN_NANOS = 12_000_000;
    private static final double BUDGET = 0.01;
    /// A smaller change in the cost of a sample still counts as linear.
    private static final double BEND = 0.2;
    /// A busy machine makes a timer miss a few samples at any rate. More than this fraction is loss.
    private static final double STRAY_LOSS = 0.01;

    private record Run(double nanos, double samples, Losses losses, Map<Figure, Double> counts) {}

    private final Bench bench;
    private final SideCounts side;

    SamplingCosts(Bench bench) {
        this.bench = bench;
        this.side = new SideCounts(bench);
    }

    List<Series> measure() {
        var series = new ArrayList<Series>();
        List<Workload> workloads = bench.workloads(RUN_NANOS);
        for (Workload workload : workloads) {
            List<SamplingVariant> variants = SamplingVariant.all(bench, workload);
            var arms = new ArrayList<Supplier<Run>>(List.of(() -> run(workload, Optional.empty())));
            variants.forEach(variant -> variant.periods()
                    .forEach(period -> arms.add(() -> run(workload, Optional.of(variant.options(period))))));
            if (variants.isEmpty()) {
                continue;
            }
            Rounds<Run> rounds = bench.run(workload, workloads.size() - workloads.indexOf(workload), arms, Run::nanos);
            int first = 1;
            for (SamplingVariant variant : variants) {
                new Sweep(rounds, variant, first).series(workload).ifPresent(series::add);
                first += variant.periods().size();
            }
        }
        return series;
    }

    private Run run(Workload workload, Optional<SamplingOptions> options) {
        var counts = new EnumMap<Figure, Double>(Figure.class);
        return side.around(
                workload,
                counts,
                counted -> options.map(how -> bench.sampled(counted, how))
                        .map(run -> new Run(
                                run.nanos(),
                                (double) run.summary().samples(),
                                run.summary().losses(),
                                counts))
                        .orElseGet(() -> new Run(bench.unsampled(counted), 0, Losses.NONE, counts)));
    }

    /// The arms of one variant.
    private final class Sweep {
        private final Rounds<Run> rounds;
        private final SamplingVariant variant;
        private final int firstArm;
        private final List<Series.Point> points = new ArrayList<>();
        /// The baseline, and then each arm that has samples and kept nearly all of them.
        private final List<Integer> fitted = new ArrayList<>(List.of(0));

        Sweep(Rounds<Run> rounds, SamplingVariant variant, int firstArm) {
            this.rounds = rounds;
            this.variant = variant;
            this.firstArm = firstArm;
            for (long period : variant.periods()) {
                int arm = firstArm + points.size();
                points.add(point(arm, period));
                Series.Point point = points.getLast();
                boolean limited = loses(point) || throttles(point);
                if (point.figures().containsKey(Figure.NANOS_PER_SAMPLE) && (!limited || fitted.size() == 1)) {
                    fitted.add(arm);
                }
            }
        }

        private boolean loses(Series.Point point) {
            double kept = rounds.of(firstArm + points.indexOf(point)).stream()
                    .mapToDouble(Run::samples)
                    .sum();
            return point.get(Figure.LOST).value() > STRAY_LOSS * kept;
        }

        private static boolean throttles(Series.Point point) {
            return point.get(Figure.THROTTLES).value() > 0;
        }

        private Series.Point point(int arm, long period) {
            Figures figures = new Figures()
                    .put(Figure.PERIOD, (double) period)
                    .median(
                            Figure.SAMPLES_PER_SECOND,
                            rounds,
                            arm,
                            run -> 1e9 * (run.samples + (double) run.losses.lost()) / run.nanos)
                    .put(Figure.SLOWDOWN, rounds.change(arm, Run::nanos))
                    .total(Figure.LOST, rounds, arm, run -> (double) run.losses.lost())
                    .total(Figure.THROTTLES, rounds, arm, run -> (double) run.losses.throttles());
            if (rounds.of(arm).stream().allMatch(run -> run.samples > 0)) {
                addCosts(figures, List.of(0, arm));
            }
            return figures.at("");
        }

        private Figures addCosts(Figures figures, List<Integer> arms) {
            for (Figure figure : side.figures()) {
                ToDoubleFunction<Run> count = run -> run.counts.getOrDefault(figure, Double.NaN);
                if (arms.stream()
                        .flatMap(arm -> rounds.of(arm).stream())
                        .mapToDouble(count)
                        .allMatch(Double::isFinite)) {
                    figures.put(figure, rounds.estimate(round -> slope(round, arms, count)));
                }
            }
            return figures.put(Figure.NANOS_PER_SAMPLE, rounds.estimate(round -> slope(round, arms, Run::nanos)));
        }

        /// By least squares, against the number of samples.
        private static double slope(List<Run> round, List<Integer> arms, ToDoubleFunction<Run> figure) {
            List<Run> runs = arms.stream().map(round::get).toList();
            double mean = runs.stream().mapToDouble(Run::samples).sum() / runs.size();
            return runs.stream()
                            .mapToDouble(run -> (run.samples - mean) * figure.applyAsDouble(run))
                            .sum()
                    / runs.stream()
                            .mapToDouble(run -> (run.samples - mean) * run.samples)
                            .sum();
        }

        Optional<Series> series(Workload workload) {
            if (fitted.size() == 1) {
                bench.missing.put(
                        variant.name() + " on " + workload.name(),
                        "the workload is too short for a sample at these periods");
                return Optional.empty();
            }
            Figures figures = addCosts(new Figures(), fitted);
            Estimate cost = figures.at("").get(Figure.NANOS_PER_SAMPLE);
            String advice = (Figures.isPositive(cost)
                            ? "A sample costs " + Figure.NANOS_PER_SAMPLE.format(cost) + linearity(cost, figures) + "."
                            : "The cost of a sample is within the noise.")
                    + limits(figures)
                    + period(Math.max(Figures.atMost(cost), costAtLowRates()), figures);
            return Optional.of(bench.series(variant.name(), workload.name(), rounds, points, figures.toMap(), advice));
        }

        private String linearity(Estimate cost, Figures figures) {
            int knee = fitted.size() - 2;
            if (knee < 1) {
                return "";
            }
            Estimate bend = rounds.estimate(round -> slope(round, List.of(0, fitted.getLast()), Run::nanos)
                    - slope(round, fitted.subList(0, knee + 1), Run::nanos));
            figures.put(Figure.NONLINEAR_NANOS, bend);
            if (bend.excludes(0) && Math.abs(bend.value()) > BEND * cost.value()) {
                return ", but cost is not linear: at the highest rate without loss a sample costs "
                        + Units.duration(Math.abs(bend.value())) + (bend.value() > 0 ? " more" : " less")
                        + " than below it";
            }
            return bend.isBounded() ? ", and cost is linear in the rate as far as can be told" : "";
        }

        private String limits(Figures figures) {
            String limits = onset(Sweep::throttles, Figure.THROTTLING_BEGINS_AT, "Throttling", figures)
                    + onset(this::loses, Figure.LOSS_BEGINS_AT, "Loss", figures);
            return !limits.isEmpty()
                    ? limits
                    : " There was no throttling or loss to speak of, up to "
                            + perSecond(points.stream()
                                    .mapToDouble(Sweep::rate)
                                    .max()
                                    .orElse(0)) + ".";
        }

        private String onset(Predicate<Series.Point> happens, Figure begins, String what, Figures figures) {
            Optional<Series.Point> first = points.stream().filter(happens).findFirst();
            first.ifPresent(point -> figures.put(begins, rate(point)));
            return first.map(point -> " " + what + " begins by " + perSecond(rate(point)) + ", at period "
                            + Figure.PERIOD.format(point.get(Figure.PERIOD)) + ".")
                    .orElse("");
        }

        /// Samples that are far apart find colder caches, and a small budget means such samples.
        private double costAtLowRates() {
            return points.stream()
                    .map(point -> point.figures().get(Figure.NANOS_PER_SAMPLE))
                    .filter(cost -> cost != null && SampleCost.isWithin(cost, BEND))
                    .mapToDouble(Estimate::value)
                    .findFirst()
                    .orElse(0);
        }

        private String period(double nanosPerSample, Figures figures) {
            Optional<Series.Point> known = points.stream()
                    .filter(point -> point.get(Figure.THROTTLES).value() == 0 && rate(point) > 0)
                    .limit(3)
                    .reduce((_, faster) -> faster);
            if (nanosPerSample <= 0 || known.isEmpty()) {
                return "";
            }
            // Events come at a steady rate in the program's own time, except that a clock also runs during samples.
            Series.Point point = known.get();
            double slowed = variant.event().contains("-clock")
                    ? 1
                    : 1 + Math.max(0, point.get(Figure.SLOWDOWN).value());
            double eventsPerSecond = rate(point) * point.get(Figure.PERIOD).value() * slowed;
            double hertz = SampleCost.hertzFor(BUDGET, nanosPerSample);
            double period = roundedUp(eventsPerSecond / hertz);
            figures.put(Figure.PERIOD_FOR_ONE_PERCENT, period);
            return " To stay under 1%, use -c " + (long) period + " or more, or -F " + (long) Math.max(1, hertz)
                    + " or less.";
        }

        /// To two significant digits.
        private static double roundedUp(double value) {
            double unit = Math.max(1, Math.pow(10, Math.floor(Math.log10(value)) - 1));
            return Math.ceil(value / unit) * unit;
        }

        private static double rate(Series.Point point) {
            return point.get(Figure.SAMPLES_PER_SECOND).value();
        }

        private static String perSecond(double rate) {
            return Units.count(Math.round(rate)) + " samples a second";
        }
    }
}

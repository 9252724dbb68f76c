package dev.cyclescope.internal.stat;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.stat.Metric;
import dev.cyclescope.stat.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Derives ratios and rates from whichever events were counted.
final class Metrics {
    /// A row, and what must be the same in two rows for their ratio to mean something.
    record Operand(Row row, boolean userOnly, Set<String> pmus, boolean everyCoreType) {
        boolean comparableWith(Operand other) {
            boolean kernelOnly = row.event().mode() == Event.Mode.KERNEL;
            return userOnly == other.userOnly
                    && pmus.equals(other.pmus)
                    && kernelOnly == (other.row.event().mode() == Event.Mode.KERNEL);
        }

        double count() {
            return (double) row.count().value();
        }
    }

    /// @param wholes the events whose sum is the divisor
    private record Ratio(String name, String words, boolean fraction, String part, List<String> wholes) {}

    private static final int LINE_BYTES = 64;
    private static final String LOADS = "mem_load_retired.";

    private static final List<Ratio> RATIOS = List.of(
            new Ratio("ipc", "instructions per cycle", false, "instructions", List.of("cycles")),
            share("branch_miss_ratio", "of branches", "branch-misses", "branches"),
            share("cache_miss_ratio", "of cache references", "cache-misses", "cache-references"),
            share("frontend_stall_ratio", "of cycles", "stalled-cycles-frontend", "cycles"),
            share("backend_stall_ratio", "of cycles", "stalled-cycles-backend", "cycles"),
            share("l1d_miss_ratio", "of L1 data loads", "l1-dcache-load-misses", "l1-dcache-loads"),
            share("l1i_miss_ratio", "of L1 instruction loads", "l1-icache-load-misses", "l1-icache-loads"),
            share("llc_miss_ratio", "of last-level loads", "llc-load-misses", "llc-loads"),
            share("dtlb_miss_ratio", "of data TLB loads", "dtlb-load-misses", "dtlb-loads"),
            // A load that finds its line on the way is neither a hit nor a miss, so those two alone are not all
            // loads.
            share(
                    "l1_miss_ratio",
                    "of loads",
                    LOADS + "l1_miss",
                    LOADS + "l1_miss",
                    LOADS + "l1_hit",
                    LOADS + "fb_hit"),
            share("l1_miss_ratio", "of loads", LOADS + "l1_miss", "mem_inst_retired.all_loads"),
            share("l2_miss_ratio", "of loads that reached L2", LOADS + "l2_miss", LOADS + "l2_miss", LOADS + "l2_hit"),
            share("l3_miss_ratio", "of loads that reached L3", LOADS + "l3_miss", LOADS + "l3_miss", LOADS + "l3_hit"),
            share("l2_request_miss_ratio", "of L2 requests", "l2_rqsts.miss", "l2_rqsts.references"),
            share("l2_prefetch_miss_ratio", "of L2 prefetches", "l2_rqsts.pf_miss", "l2_rqsts.all_pf"));

    private final Kernel kernel;
    private final long elapsedNanos;

    Metrics(Kernel kernel, long elapsedNanos) {
        this.kernel = kernel;
        this.elapsedNanos = elapsedNanos;
    }

    private static Ratio share(String name, String words, String part, String... wholes) {
        return new Ratio(name, words, true, part, List.of(wholes));
    }

    /// @param wholeCores whether the counts are of all the SMT siblings of some cores
    List<Metric> derive(List<Operand> all, boolean wholeCores) {
        var operands = new Operands(all);
        var metrics = new ArrayList<Metric>();
        operands.forEach((role, operand) -> {
            rate(role, operand, operands).ifPresent(metrics::add);
            RATIOS.stream()
                    .filter(ratio -> ratio.part.equals(role))
                    .flatMap(ratio -> ratio(ratio, operand, operands).stream())
                    .findFirst()
                    .ifPresent(metrics::add);
            metrics.addAll(Topdown.derive(kernel, role, operand, operands, wholeCores));
        });
        return metrics.stream()
                .filter(metric -> Double.isFinite(metric.value()))
                .toList();
    }

    private static Optional<Metric> ratio(Ratio ratio, Operand part, Operands operands) {
        return operands.beside(part, ratio.wholes)
                .map(wholes -> new Metric(
                        ratio.name,
                        part.count()
                                / wholes.stream().mapToDouble(Operand::count).sum(),
                        ratio.words,
                        ratio.fraction,
                        part.row.event().name()));
    }

    private Optional<Metric> rate(String role, Operand operand, Operands operands) {
        String event = operand.row.event().name();
        double perNano = operand.count() / (double) elapsedNanos;
        return switch (role) {
            case "task-clock" -> Optional.of(new Metric("cpus_utilized", perNano, "CPUs utilized", false, event));
            case "memory-reads" ->
                Optional.of(new Metric("memory_read_gb_per_s", perNano * LINE_BYTES, "GB/s read", false, event));
            case "memory-writes" ->
                Optional.of(new Metric("memory_write_gb_per_s", perNano * LINE_BYTES, "GB/s written", false, event));
            // The clock runs in every mode and on every core type, so the cycles must too.
            case "cycles" ->
                operands.any("task-clock")
                        .filter(_ -> operand.everyCoreType
                                && !operand.userOnly
                                && operand.row.event().mode() != Event.Mode.KERNEL)
                        .map(clock -> new Metric("ghz", operand.count() / clock.count(), "GHz", false, event));
            default -> Optional.empty();
        };
    }
}

package dev.cyclescope.internal.stat;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.Core;
import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.stat.Metric;
import dev.cyclescope.stat.Row;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/// Level 1 of top-down analysis: what became of the slots in which a core could have issued a uop.
final class Topdown {
    /// Ice Lake and later, and the E-cores, count the four shares themselves.
    static final List<String> SHARES =
            List.of("topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound");

    /// From Sandy Bridge to Skylake.
    static final List<String> SLOT_COUNTS = List.of(
            "topdown-total-slots",
            "topdown-slots-issued",
            "topdown-slots-retired",
            "topdown-fetch-bubbles",
            "topdown-recovery-bubbles");

    /// Zen 4 and 5. The five leave a counter for the NMI watchdog.
    static final List<String> ZEN = List.of(
            "ex_ret_ops",
            "de_src_op_disp.all",
            "de_no_dispatch_per_slot.no_ops_from_frontend",
            "de_no_dispatch_per_slot.backend_stalls",
            "cycles");

    private Topdown() {}

    /// The ops that an AMD core dispatches in a cycle; 0 for one that cannot tell what became of them.
    static int zenWidth(Optional<CpuId> cpu) {
        Collection<Core> cores = cpu.map(id -> Core.of(id).sequencedValues()).orElse(List.of());
        return cores.contains(Core.ZEN5) ? 8 : cores.contains(Core.ZEN4) ? 6 : 0;
    }

    /// Gives the four shares when `first` is the first event of a whole set.
    static List<Metric> derive(
            Kernel kernel, String role, Metrics.Operand first, Operands operands, boolean wholeCores) {
        for (List<String> roles : List.of(SHARES, SLOT_COUNTS, ZEN)) {
            Optional<List<Metrics.Operand>> set =
                    role.equals(roles.getFirst()) ? operands.beside(first, roles) : Optional.empty();
            if (set.isPresent()) {
                List<Row> rows = set.get().stream().map(Metrics.Operand::row).toList();
                return roles.equals(SHARES)
                        ? ofShares(rows)
                        : roles.equals(ZEN)
                                ? ofZen(rows, zenWidth(new CpuInfo(kernel).id()))
                                : ofSlotCounts(rows, wholeCores);
            }
        }
        return List.of();
    }

    private static List<Metric> ofShares(List<Row> rows) {
        double[] slots = rows.stream().mapToDouble(Row::value).toArray();
        return metrics(rows, Arrays.stream(slots).sum(), slots);
    }

    private static List<Metric> ofZen(List<Row> rows, int width) {
        double retired = rows.get(0).value();
        double wasted = rows.get(1).value() - retired;
        return metrics(
                rows,
                width * rows.get(4).value(),
                retired,
                wasted,
                rows.get(2).value(),
                rows.get(3).value());
    }

    /// With SMT, two of the five count for the whole core, and the kernel scales each to half of it.
    private static List<Metric> ofSlotCounts(List<Row> rows, boolean wholeCores) {
        boolean smt = rows.getFirst().event().scope() == Event.Scope.CORE;
        if (smt && !wholeCores) {
            return List.of();
        }
        double slots = rows.get(0).value() * (smt ? 2 : 1);
        double retired = rows.get(2).value();
        double starved = rows.get(3).value();
        double wasted = rows.get(1).value() - retired + rows.get(4).value() * (smt ? 2 : 1);
        List<Row> beside = List.of(rows.get(2), rows.get(1), rows.get(3), rows.get(0));
        return metrics(beside, slots, retired, wasted, starved, slots - retired - wasted - starved);
    }

    private static List<Metric> metrics(List<Row> beside, double slots, double... parts) {
        List<String> names = List.of("retiring", "bad_speculation", "frontend_bound", "backend_bound");
        List<String> words = List.of("retiring", "bad speculation", "front-end bound", "back-end bound");
        return IntStream.range(0, slots > 0 ? names.size() : 0)
                .mapToObj(i -> new Metric(
                        names.get(i),
                        Math.clamp(parts[i] / slots, 0, 1),
                        words.get(i),
                        true,
                        beside.get(i).event().name()))
                .toList();
    }
}

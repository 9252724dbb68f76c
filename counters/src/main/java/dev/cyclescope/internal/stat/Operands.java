package dev.cyclescope.internal.stat;

import dev.cyclescope.counters.Count;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.GenericEvents;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/// A section's counts by their roles: the plain lower-case name that stands for all the spellings of an event.
final class Operands {
    /// Each line is a role, and the other names that play it.
    private static final List<String> SYNONYMS = List.of(
            "cycles cpu_cycles cpu_clk_unhalted.thread cpu_clk_unhalted.thread_p cpu_clk_unhalted.core ls_not_halted_cyc",
            "instructions inst_retired inst_retired.any inst_retired.any_p ex_ret_instr",
            "branches br_inst_retired.all_branches ex_ret_brn",
            "branch-misses br_misp_retired.all_branches ex_ret_brn_misp",
            "cache-references longest_lat_cache.reference",
            "cache-misses longest_lat_cache.miss",
            "mem_inst_retired.all_loads mem_uops_retired.all_loads",
            "mem_load_retired.fb_hit mem_load_retired.hit_lfb",
            "l2_rqsts.all_pf l2_rqsts.all_hwpf",
            "l2_rqsts.pf_miss l2_rqsts.l2_pf_miss l2_rqsts.hwpf_miss",
            "memory-reads cas_count_read data_read data_reads unc_m_cas_count.rd umc_cas_cmd.rd",
            "memory-writes cas_count_write data_write data_writes unc_m_cas_count.wr umc_cas_cmd.wr");

    private final Map<String, List<Metrics.Operand>> byRole = new LinkedHashMap<>();

    Operands(List<Metrics.Operand> all) {
        for (Metrics.Operand operand : all) {
            if (!(operand.row().count() instanceof Count.Missing)) {
                byRole.computeIfAbsent(role(operand.row().event()), _ -> new ArrayList<>())
                        .add(operand);
            }
        }
    }

    /// An event with further terms, such as a `cmask`, counts something else, and gets a role that nothing asks
    /// for.
    private static String role(Event event) {
        String[] slashed = event.name().toLowerCase(Locale.ROOT).split("/", -1);
        String bare = slashed.length > 2 ? slashed[1] : slashed[0].split(":", 2)[0];
        String name = GenericEvents.usualSpelling(bare).replace("mem_load_uops_", "mem_load_");
        for (String line : SYNONYMS) {
            if ((line + " ").contains(" " + name + " ")) {
                return line.substring(0, line.indexOf(' '));
            }
        }
        return name;
    }

    void forEach(BiConsumer<String, Metrics.Operand> action) {
        byRole.forEach((role, operands) -> operands.forEach(operand -> action.accept(role, operand)));
    }

    Optional<Metrics.Operand> any(String role) {
        return byRole.getOrDefault(role, List.of()).stream().findFirst();
    }

    /// For each role, an operand that can be compared with `first`, from its own group if possible; or none at all.
    Optional<List<Metrics.Operand>> beside(Metrics.Operand first, List<String> roles) {
        int group = first.row().event().group();
        List<Metrics.Operand> found = roles.stream()
                .flatMap(role -> byRole.getOrDefault(role, List.of()).stream()
                        .filter(first::comparableWith)
                        .min(Comparator.comparing(other -> other.row().event().group() != group))
                        .stream())
                .toList();
        return found.size() == roles.size() ? Optional.of(found) : Optional.empty();
    }
}

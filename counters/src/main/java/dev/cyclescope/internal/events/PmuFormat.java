package dev.cyclescope.internal.events;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.Pmu;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// How a PMU's terms are laid out in its `config` words, and the events that the kernel names for it.
///
/// @param sysfs null for a PMU that this machine lacks, whose layout is then the published one
record PmuFormat(
        String name, int type, boolean core, @Nullable Pmu sysfs, Map<String, String> published) {
    static PmuFormat of(Pmu pmu, boolean core) {
        return new PmuFormat(pmu.name(), pmu.type(), core, pmu, Map.of());
    }

    List<String> terms() {
        return sysfs == null ? published.keySet().stream().sorted().toList() : sysfs.list("format");
    }

    /// Where a term goes, such as `config:0-7,32-35`.
    Optional<String> bits(String term) {
        return sysfs == null
                ? Optional.ofNullable(published.get(term))
                : term.contains(".") ? Optional.empty() : sysfs.text("format/" + term);
    }

    List<String> aliases() {
        return sysfs == null
                ? List.of()
                : sysfs.list("events").stream()
                        .filter(file -> !file.contains("."))
                        .toList();
    }

    /// The kernel's spelling of an alias.
    Optional<String> alias(String name) {
        return aliases().stream().filter(name::equalsIgnoreCase).findFirst();
    }

    /// A file of the `events` directory: an alias's terms, or its `.scale` or `.unit`.
    Optional<String> eventFile(String file) {
        return sysfs == null ? Optional.empty() : sysfs.text("events/" + file);
    }

    /// Whether it counts for a package or a part of one, and so cannot follow a thread.
    boolean uncore() {
        return !core
                && (sysfs == null
                        ? type == Event.Encoding.UNKNOWN_TYPE
                        : sysfs.text("cpumask").isPresent());
    }

    /// The name that an uncore unit's boxes share.
    String unit() {
        return core ? name : unitOf(name);
    }

    static String unitOf(String box) {
        int end = box.length();
        while (end > 0 && Character.isDigit(box.charAt(end - 1))) {
            end--;
        }
        return box.startsWith("_", end - 1) ? box.substring(0, end - 1) : box;
    }

    /// As in perf, `imc`, `uncore_imc` and `uncore_imc_*` all name `uncore_imc_0`.
    boolean isNamed(String pattern) {
        for (String full : List.of(pattern, "uncore_" + pattern)) {
            if (EventSyntax.matches(full, name)
                    || EventSyntax.matches(full, unit())
                    || (sysfs == null && !core && EventSyntax.matches(full, name + "_0"))) {
                return true;
            }
        }
        return false;
    }
}

package dev.cyclescope.cli.dump;

import dev.cyclescope.cli.Choices;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// A column of `dump --show instructions`, `branches`, `calls` or `ptwrites`.
enum TraceField {
    COMM(About.THREAD),
    PID(About.THREAD),
    TID(About.THREAD),
    CPU(About.THREAD),
    TIME(About.TIME),
    IP(About.SOURCE),
    SYM(About.SOURCE),
    SYMOFF(About.SOURCE),
    DSO(About.SOURCE),
    INSN(About.SOURCE),
    KIND(About.KIND),
    TO(About.TARGET),
    TO_SYM(About.TARGET),
    TO_SYMOFF(About.TARGET),
    TO_DSO(About.TARGET),
    DEPTH(About.DEPTH),
    /// The function, indented by its depth.
    CALL(About.CALL),
    PAYLOAD(About.PAYLOAD),
    SIZE(About.SIZE);

    /// What a field's text depends on.
    enum About {
        THREAD,
        TIME,
        SOURCE,
        KIND,
        TARGET,
        DEPTH,
        CALL,
        PAYLOAD,
        SIZE
    }

    private static final Map<String, TraceField> ALIASES =
            Map.of("symbol", SYM, "from", IP, "addr", TO, "flags", KIND, "disasm", INSN, "value", PAYLOAD);

    final About about;

    TraceField(About about) {
        this.about = about;
    }

    /// @param own the fields that a view has beyond those of all
    static List<TraceField> parse(String list, TraceField... own) {
        var all = EnumSet.range(COMM, DSO);
        all.addAll(List.of(own));
        var aliases = new HashMap<>(ALIASES);
        aliases.values().retainAll(all);
        return Choices.parse("--fields", list, all.toArray(TraceField[]::new), aliases);
    }
}

package dev.cyclescope.cli.dump;

import dev.cyclescope.cli.Choices;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.SampleField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/// A column of `dump --show samples` or `--show records`.
enum RecordField {
    COMM,
    PID,
    TID,
    CPU,
    TIME,
    EVENT,
    TYPE,
    SIZE,
    PERIOD,
    IP,
    SYM,
    DSO,
    ADDR,
    PHYS_ADDR,
    WEIGHT,
    DATA_SRC,
    LEVEL,
    CALLCHAIN,
    STACK,
    BRSTACK,
    READ,
    RAW,
    DETAILS;

    static List<RecordField> parse(String list) {
        return Choices.parse("--fields", list, values(), Map.of("symbol", SYM));
    }

    boolean namesCode() {
        return this == SYM || this == DSO || this == STACK;
    }

    /// The columns for which a recording has something to show.
    static List<RecordField> forSamplesOf(PerfData data) {
        Predicate<SampleField> has = field -> data.events().stream().anyMatch(event -> event.has(field));
        var fields = new ArrayList<>(List.of(COMM, TID, CPU, TIME, PERIOD, EVENT, ADDR, LEVEL, WEIGHT, IP, DSO, SYM));
        fields.removeIf(field -> switch (field) {
            case CPU -> !has.test(SampleField.CPU);
            case ADDR -> !has.test(SampleField.ADDR);
            case LEVEL -> !has.test(SampleField.DATA_SRC);
            case WEIGHT -> !has.test(SampleField.WEIGHT) && !has.test(SampleField.WEIGHT_STRUCT);
            default -> false;
        });
        return fields;
    }
}

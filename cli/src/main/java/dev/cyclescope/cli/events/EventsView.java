package dev.cyclescope.cli.events;

import dev.cyclescope.cli.output.Text;
import dev.cyclescope.events.Event;
import dev.cyclescope.events.EventBits;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.events.Selector;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/// One form of the answers of `events`.
interface EventsView {
    void list(List<NamedEvent> found);

    void encoded(List<EventBits> answers);

    void decoded(List<Selector> selectors);

    /// With at least the eight digits of the manuals.
    static String register(long value) {
        return value >>> Integer.SIZE == 0 ? "0x" + HexFormat.of().toHexDigits((int) value) : Text.hex(value);
    }

    /// What is known of an encoded event, in the order that it is shown.
    static SequencedMap<String, String> fields(EventBits bits) {
        Event.Encoding encoding = bits.encoding();
        var fields = new LinkedHashMap<String, String>();
        fields.put("pmu", encoding.pmu());
        if (encoding.type() != Event.Encoding.UNKNOWN_TYPE) {
            fields.put("type", Integer.toString(encoding.type()));
        }
        fields.put("config", Text.hex(encoding.config()));
        fields.put("config1", Text.hex(encoding.config1()));
        if (encoding.config2() != 0) {
            fields.put("config2", Text.hex(encoding.config2()));
        }
        bits.selector().ifPresent(value -> fields.put("perfevtsel", register(value)));
        bits.listed().filter(entry -> !entry.counters().isEmpty()).ifPresent(entry -> {
            fields.put("counters", entry.counters());
            if (!entry.countersWithoutSmt().equals(entry.counters())) {
                fields.put("counters_smt_off", entry.countersWithoutSmt());
            }
        });
        if (encoding.core()) {
            fields.put("pebs", Text.word(bits.listed().map(NamedEvent::precise).orElse(NamedEvent.Precise.UNKNOWN)));
            fields.put("anythread", bits.anyThread() ? "yes" : "no");
        }
        fields.put("scope", Text.word(bits.event().scope()));
        if (bits.event().scale() != 1 || !bits.event().unit().isEmpty()) {
            fields.put(
                    "scale",
                    BigDecimal.valueOf(bits.event().scale())
                            .stripTrailingZeros()
                            .toPlainString());
            fields.put("unit", bits.event().unit());
        }
        return fields;
    }
}

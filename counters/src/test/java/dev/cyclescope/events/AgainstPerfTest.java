package dev.cyclescope.events;

import static dev.cyclescope.testing.PerfAttributes.perf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.PerfAttributes;
import dev.cyclescope.testing.Presented;
import dev.cyclescope.testing.Steady;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// perf prints the attributes that it would open on a machine that is presented to it.
@Steady
class AgainstPerfTest {
    private static final String HASWELL = "GenuineIntel-6-3C-3";
    private static final String SKYLAKE = "GenuineIntel-6-9E-A";
    private static final String SKYLAKE_SERVER = "GenuineIntel-6-55-4";

    /// For each event, the fields of the first attribute that perf tried. A marker event shows where its tries end.
    private static List<Map<String, Long>> attributes(FakeKernel kernel, String cpu, List<String> names) {
        String marker = "software/config=0x7777/";
        String log = perf(kernel, cpu, "stat", "-vv", "-e", String.join("," + marker + ",", names), "true")
                .err();
        var all = new ArrayList<Map<String, Long>>();
        boolean first = true;
        for (Map<String, String> printed : PerfAttributes.tried(log)) {
            var fields = new HashMap<String, Long>();
            printed.forEach((name, text) -> {
                if (text.matches("0x\\p{XDigit}+|\\d+")) {
                    fields.put(
                            name,
                            text.startsWith("0x")
                                    ? Long.parseUnsignedLong(text.substring(2), 16)
                                    : Long.parseLong(text));
                }
            });
            boolean isMarker = fields.getOrDefault("config", 0L) == 0x7777;
            if (first && !isMarker && fields.containsKey("size")) {
                all.add(fields);
                first = false;
            }
            first |= isMarker;
        }
        assertThat(all).as(log.substring(0, Math.min(2000, log.length()))).hasSameSizeAs(names);
        return all;
    }

    private static String text(long type, long config, long config1) {
        return "%d/%x/%x".formatted(type, config, config1);
    }

    @ParameterizedTest
    @ValueSource(strings = {HASWELL, SKYLAKE, SKYLAKE_SERVER})
    void everyCoreEventThatBothKnowHasPerfsBits(String cpu) {
        FakeKernel kernel = Presented.intel(new FakeKernel(), cpu);
        Events events = new Events(Processor.of(kernel)).withLists(Checkout.sharedData("event-lists"));
        Set<String> perfs = Set.copyOf(
                List.of(perf(kernel, cpu, "list", "--raw-dump", "pmu").output().split("\\s+", -1)));
        List<String> both = events.search("vendor").stream()
                .filter(event -> event.pmu().equals("cpu"))
                .map(event -> event.name().toLowerCase(Locale.ROOT))
                .filter(perfs::contains)
                .toList();
        assertThat(both).hasSizeGreaterThan(350);

        List<Map<String, Long>> theirs = attributes(kernel, cpu, both);
        var differences = new TreeMap<String, String>();
        for (int i = 0; i < both.size(); i++) {
            Event.Encoding encoding =
                    events.resolve(both.get(i)).getFirst().encodings().getFirst();
            Map<String, Long> attr = theirs.get(i);
            String ours = text(encoding.type(), encoding.config(), encoding.config1());
            String other = text(
                    attr.getOrDefault("type", 0L), attr.getOrDefault("config", 0L), attr.getOrDefault("config1", 0L));
            if (!ours.equals(other)) {
                differences.put(both.get(i), ours + " " + other);
            }
        }
        assertThat(differences).isEmpty();
    }

    @Test
    void syntaxMeansWhatItMeansToPerf() {
        FakeKernel kernel = Presented.intel(new FakeKernel(), SKYLAKE);
        List<String> names = List.of(
                "cpu/event=0xd1,umask=1,cmask=2/",
                "cpu/event=0x3c,any=1,inv,edge/k",
                "r01d1:u",
                "cycles:uk",
                "cycles:h",
                "instructions:uI",
                "dTLB-store-misses",
                "ref-cycles:D",
                "cpu/mem_load_retired.l1_hit,cmask=3/u",
                "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/",
                "mem:0x1000",
                "mem:0x1000/8:w:u",
                "mem:0x1000:x",
                "minor-faults:u");
        List<Map<String, Long>> theirs = attributes(kernel, SKYLAKE, names);
        for (int i = 0; i < names.size(); i++) {
            Event event = new EventResolver(kernel).resolve(names.get(i));
            Event.Encoding encoding = event.encodings().getFirst();
            EventAttr attr = Attributes.of(event, encoding, true);
            var ours = new HashMap<>(Map.of(
                    "type",
                    (long) attr.type(),
                    "config",
                    encoding.config(),
                    "config1",
                    encoding.config1(),
                    "config2",
                    encoding.config2(),
                    "bp_type",
                    (long) encoding.breakpointType()));
            for (String flag : List.of("exclude_user", "exclude_kernel", "exclude_hv", "exclude_idle", "pinned")) {
                ours.put(flag, attr.has(EventAttr.Flag.valueOf(flag.toUpperCase(Locale.ROOT))) ? 1L : 0L);
            }
            Map<String, Long> other = theirs.get(i);
            assertThat(ours)
                    .as(event.name())
                    .allSatisfy((field, value) -> assertThat(value).as(field).isEqualTo(other.getOrDefault(field, 0L)));
        }
    }
}

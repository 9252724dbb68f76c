package dev.cyclescope.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Presented;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VendorListsTest {
    private static final String SKYLAKE = "GenuineIntel-6-9E-A";
    private static final String MAPFILE =
            "Family-model,Version,Filename,EventType\nGenuineIntel-6-9E,V1,/S/core.json,core\n";
    private static final String LIST = """
            {"Header": {"Info": ["nested"]},
             "Events": [
              {"EventName": "A.B", "EventCode": "0xB7, 0xBB", "UMask": "0x01", "CounterMask": 2,
               "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x3FC0010001", "Counter": "0,2,3", "PEBS": "2"}
             ]}
            """;

    private static Events published(String cpu) {
        return Events.of(CpuId.parse(cpu)).withLists(Checkout.sharedData("event-lists"));
    }

    private static Events saved(String mapfile, String list) {
        Path folder = Scratch.file("mapfile.csv", mapfile).getParent();
        Scratch.write(folder.resolve("S/core.json"), list);
        return Events.of(CpuId.parse(SKYLAKE)).withLists(folder);
    }

    private static EventBits bits(Events events, String pmu, String name) {
        return events.encode(pmu + "/" + name + "/").getFirst();
    }

    /// Among them, these processors use every shared list. The names are found in the files' text.
    @ParameterizedTest
    @CsvSource({
        "GenuineIntel-6-3C, perfmon/HSW", "GenuineIntel-6-9E-A, perfmon/SKL", "GenuineIntel-6-55-4, perfmon/SKX",
        "GenuineIntel-6-57, perfmon/KNL", "GenuineIntel-6-B7, perfmon/ADL", "GenuineIntel-6-8F, perfmon/SPR",
        "AuthenticAMD-25-11, pmu-events/arch/x86/amdzen4", "AuthenticAMD-26-2, pmu-events/arch/x86/amdzen5"
    })
    void everyListedEventEncodesAndTheBuiltInOnesAgree(String cpu, String folder) throws IOException {
        Events listed = published(cpu);
        var names = new TreeSet<String>();
        try (Stream<Path> files = Files.walk(Checkout.sharedData("event-lists/" + folder))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Pattern.compile("\"EventName\": \"(.*?)\"")
                        .matcher(Files.readString(file))
                        .results()
                        .forEach(name -> names.add(name.group(1)));
            }
        }
        assertThat(names)
                .hasSizeGreaterThan(250)
                .allSatisfy(name -> assertThat(listed.encode(name))
                        .isNotEmpty()
                        .allMatch(bits -> bits.listed().orElseThrow().name().equals(name)));

        Events builtIn = Events.of(CpuId.parse(cpu)).withLists(Scratch.folder());
        assertThat(builtIn.search("vendor")).hasSizeGreaterThan(15).allSatisfy(ours -> {
            assertThat(names).contains(ours.name());
            EventBits theirs = bits(listed, ours.pmu(), ours.name());
            NamedEvent entry = theirs.listed().orElseThrow();
            assertThat(entry.description()).as("read from the list").isNotEqualTo(ours.description());
            assertThat(bits(builtIn, ours.pmu(), ours.name()).encoding()).isEqualTo(theirs.encoding());
            if (!entry.counters().isEmpty()) {
                assertThat(List.of(ours.counters(), ours.countersWithoutSmt()))
                        .as(ours.name())
                        .containsExactly(entry.counters(), entry.countersWithoutSmt());
                assertThat(ours.precise() == NamedEvent.Precise.NO)
                        .as(ours.name())
                        .isEqualTo(entry.precise() == NamedEvent.Precise.NO);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({
        "GenuineIntel-6-9E-A, INST_RETIRED.ANY, 0xc0, 0",
        "GenuineIntel-6-9E-A, CPU_CLK_UNHALTED.THREAD_ANY, 0x20003c, 0",
        "GenuineIntel-6-9E-A, CPU_CLK_UNHALTED.REF_TSC, 0x300, 0",
        "GenuineIntel-6-9E-A, MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32, 0x1cd, 0x20",
        "GenuineIntel-6-9E-A, FRONTEND_RETIRED.DSB_MISS, 0x1c6, 0x11",
        "GenuineIntel-6-8F, INST_RETIRED.PREC_DIST, 0x100, 0",
        "GenuineIntel-6-8F, OCR.DEMAND_DATA_RD.ANY_RESPONSE, 0x12a, 0x10001",
        "GenuineIntel-6-57, OFFCORE_RESPONSE.PARTIAL_WRITES.ANY_RESPONSE, 0x2b7, 0x10100",
        "GenuineIntel-6-55-4, UNC_CHA_TOR_INSERTS.IA_HIT_DRD, 0x1135, 0x4043300000000",
        "GenuineIntel-6-55-4, UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.PART1, 0x702000000483, 0",
        "AuthenticAMD-25-11, ex_ret_ucode_ops, 0x1000000c2, 0",
        "AuthenticAMD-26-2, umc_cas_cmd.wr, 0x20a, 0"
    })
    void specialFieldsGoWhereTheKernelWantsThem(String cpu, String name, long config, long config1) {
        Event.Encoding encoding =
                published(cpu).resolve(name).getFirst().encodings().getFirst();
        assertThat(List.of(encoding.config(), encoding.config1())).containsExactly(config, config1);
    }

    @Test
    void theSteppingChoosesTheList() {
        String name = "OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE";
        assertThat(published("GenuineIntel-6-55-4").resolve(name)).hasSize(1);
        assertThatThrownBy(() -> published("GenuineIntel-6-55-7").resolve(name))
                .hasMessageContaining("has no list for GenuineIntel-6-55-7");
        assertThatThrownBy(() -> published("GenuineIntel-6-55").resolve(name)).hasMessageContaining("stepping");
    }

    @Test
    void theFirstPatternThatFitsWins() {
        assertThat(published("AuthenticAMD-25-1").source()).contains("has no list");
    }

    @Test
    void aSelectorIsMatchedByItsExtraRegisterToo() {
        Events events = published(SKYLAKE);
        assertThat(events.decode(0x5301b7, 0x10001).matches())
                .extracting(NamedEvent::name)
                .containsExactly("OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE");
        assertThat(events.decode(0x0443019c, 0).matches())
                .extracting(NamedEvent::name)
                .containsExactly("IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE");
        assertThat(events.decode(1L << 50 | 0x0943019c, 0).unknownBits()).isEqualTo(1L << 50);
    }

    @Test
    void listsLoadAsWindowsAndSpreadsheetsSaveThem() {
        UnaryOperator<String> windows = text -> "\uFEFF" + text.replace("\n", "\r\n\r\n");
        for (Events events : List.of(
                saved(MAPFILE, LIST),
                saved(windows.apply(MAPFILE.substring(MAPFILE.indexOf('\n') + 1)), windows.apply(LIST)),
                saved(MAPFILE.replace(",", "\"; \"").replace("GenuineIntel", "genuineintel"), LIST),
                Events.of(CpuId.parse(SKYLAKE)).withLists(Scratch.file("one.json", LIST)))) {
            EventBits bits = events.encode("a.b").getFirst();
            assertThat(bits.encoding()).isEqualTo(new Event.Encoding("cpu", true, 4, 0x20001b7, 0x3FC0010001L, 0));
            assertThat(bits.listed().orElseThrow().counters()).isEqualTo("0,2-3");
            assertThat(bits.listed().orElseThrow().precise()).isEqualTo(NamedEvent.Precise.REQUIRED);
        }
    }

    @Test
    void aBrokenListNamesItsFileAndPosition() {
        Map.of(
                        LIST.replace("\"UMask\":", "\"UMask\""),
                        "core.json:3:59: ",
                        LIST.replace("0x01", "one"),
                        "core.json:3:3: A.B: UMask needs a number",
                        LIST.substring(0, LIST.indexOf("]}\n", 40)),
                        "core.json:5:2: ",
                        "",
                        "core.json:1:1: an array of events was expected",
                        "[{\"a\":" + "[".repeat(100_000),
                        "nesting depth")
                .forEach((list, message) -> assertThatThrownBy(
                                () -> saved(MAPFILE, list).resolve("a.b"))
                        .isInstanceOf(CyclescopeException.class)
                        .hasMessageContaining(message));
        assertThatThrownBy(() -> saved(MAPFILE.replace("9E", "(9E"), LIST).resolve("a.b"))
                .hasMessageContaining("mapfile.csv:2: ");
    }

    @Test
    void listsAreNotReadForNamesThatNeedNone() {
        Events broken = new Events(Processor.of(Presented.skylakeServer())).withLists(Scratch.file("broken.json", "{"));
        assertThat(broken.resolve("cycles,cs,r01d1,cpu/event=1/,cas_count_read,mem:0x10"))
                .hasSize(6);
    }
}

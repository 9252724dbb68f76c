package dev.cyclescope.cli.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventsCommandTest {
    private static Outcome onCoffeeLake(String arguments) {
        String line = "events " + arguments + " --cpu-id genuineintel-6-9e-a --event-lists " + Scratch.folder();
        return Cli.runHere((Object[]) line.split(" ", -1));
    }

    @Test
    void encodeGivesALineForEachName() {
        assertThat(onCoffeeLake("encode MEM_LOAD_RETIRED.L1_HIT l2_rqsts.all_pf:u ref-cycles")
                        .output()
                        .replaceAll(" +", " ")
                        .lines())
                .containsExactly(
                        "MEM_LOAD_RETIRED.L1_HIT pmu=cpu type=4 config=0x1d1 config1=0x0 perfevtsel=0x004301d1 counters=0-3 pebs=yes anythread=yes scope=thread",
                        "l2_rqsts.all_pf:u pmu=cpu type=4 config=0xf824 config1=0x0 perfevtsel=0x0041f824 counters=0-3 counters_smt_off=0-7 pebs=no anythread=yes scope=core",
                        "ref-cycles pmu=cpu type=0 config=0x9 config1=0x0 counters=fixed2 pebs=no anythread=yes scope=thread");
    }

    @Test
    void encodeAnswersForEachCoreType() {
        var json = Cli.json(
                Cli.runHere("events", "encode", "--json", "--cpu-id", "GenuineIntel-6-B7", "BR_INST_RETIRED.COND")
                        .output());
        assertThat(json.get("events")
                        .valueStream()
                        .map(it -> it.get("pmu").asString() + " "
                                + it.get("config").asString() + " "
                                + it.get("anythread").asString()))
                .containsExactly("cpu_core 0x11c4 no", "cpu_atom 0x7ec4 no");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "record true",
                "stat true",
                "measure java.lang.Thread",
                "overhead sampling",
                "msr program --dry-run --cpu-id GenuineIntel-6-55-4 -C0"
            })
    void theOptionGivesListsToEveryCommand(String line) {
        Path lists = Scratch.file("my.json", "[{\"EventName\": \"my.event\", \"EventCode\": \"0x12\"}]");
        var words = new ArrayList<Object>(List.of(line.split(" ", -1)));
        words.addAll(1, List.of("--event-lists", lists, "-e", "my.evnt"));
        assertThat(Cli.run(words.toArray()).err()).contains("did you mean my.event");
    }

    @Test
    void listsThatDoNotExistAreRefusedEvenIfNoNameNeedsThem() {
        Outcome outcome = Cli.runHere("stat", "--event-lists", "/absent", "true");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains("--event-lists", "/absent does not exist");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0x004301a1", "4301A1H", "r01a1", "0x0053_01A1"})
    void decodeGivesFieldsAndNames(String value) {
        assertThat(onCoffeeLake("decode " + value).output())
                .contains("event=0xa1 umask=0x1 ", "cmask=0", "UOPS_DISPATCHED_PORT.PORT_0");
    }

    @Test
    void decodeSaysWhatIsNearAndWhatOtherProcessorsCallIt() {
        assertThat(onCoffeeLake("decode 0x024301d1").output())
                .contains("cmask=2", "no name", "MEM_LOAD_RETIRED.L1_HIT  is near");
        assertThat(Cli.json(onCoffeeLake("decode 0x4301b2 --json").output())
                        .at("/selectors/0/elsewhere/Sapphire Rapids/0")
                        .asString())
                .isEqualTo("UOPS_DISPATCHED.PORT_0");
    }

    @Test
    void listSearchesNamesAndDescriptions() {
        assertThat(onCoffeeLake("list MICROCODE").output().lines())
                .singleElement()
                .asString()
                .startsWith("IDQ.MS_UOPS ");
        assertThat(onCoffeeLake("list *.l?_hit vendor").output().lines()).hasSize(3);
        assertThat(onCoffeeLake("list").output()).contains("cycles", "page-faults", "L2_RQSTS.ALL_PF");
    }

    @Test
    void theEnvironmentOrTheCacheGivesListsToEveryCommand() {
        Path cache = Scratch.folder();
        Path lists = Scratch.write(
                cache.resolve("cyclescope/event-lists/my.json"),
                "[{\"EventName\": \"my.event\", \"EventCode\": \"0x12\"}]");
        Map.of("XDG_CACHE_HOME", cache, "CYCLESCOPE_EVENT_LISTS", lists).forEach((variable, place) -> {
            var command = new ProcessBuilder(Cli.command("events", "encode", "MY.EVENT"));
            command.environment().remove("CYCLESCOPE_EVENT_LISTS");
            command.environment().put(variable, place.toString());
            assertThat(Outcome.of(command, _ -> {}).output()).contains("config=0x12 ");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            prefetch                                        | 2 | events list prefetch
            encode                                          | 2 | needs an event's name
            decode 0xzz                                     | 2 | not a hexadecimal
            encode cycles --cpu-id skylake                  | 2 | not a CPU id
            list --into x                                   | 2 | are for fetch
            list no-such-word --cpu-id GenuineIntel-6-9E    | 1 | no event matches
            list --event-lists /no/such/folder              | 2 | does not exist
            encode UOPS_RETIRED.MS --cpu-id AuthenticAMD-26-2 | 1 | did you mean ex_ret_ucode_ops?
            """)
    void aMistakeIsExplained(String arguments, int status, String message) {
        Outcome outcome = Cli.runHere((Object[]) ("events " + arguments).split(" ", -1));
        assertThat(outcome.err()).contains(message);
        assertThat(outcome.status()).isEqualTo(status);
    }
}

package dev.cyclescope.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Presented;
import dev.cyclescope.testing.Scratch;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventSyntaxTest {
    private static final FakeKernel SERVER = Presented.skylakeServer();
    private final Events events = new Events(Processor.of(SERVER)).withLists(Scratch.folder());

    private Event one(String name) {
        return new EventResolver(SERVER).resolve(name);
    }

    private EventAttr attr(String name, boolean kernelPermitted) {
        return Attributes.of(one(name), one(name).encodings().getFirst(), kernelPermitted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpu/event=0xd1,umask=1,cmask=2/          | 4 | 0x20001d1 | 0
            CPU/Event=0XD1, UMask = 1, inv/          | 4 | 0x8001d1  | 0
            r01d1                                    | 4 | 0x1d1     | 0
            cpu/r01d1,edge/u                         | 4 | 0x401d1   | 0
            cpu/config=0x1b7,config1=0x10001/        | 4 | 0x1b7     | 0x10001
            cpu/event=0xcd,umask=1,ldlat=30/pp       | 4 | 0x1cd     | 30
            mem_load_retired.l1_hit                  | 4 | 0x1d1     | 0
            MEM_LOAD_RETIRED.L1_HIT/cmask=1/:u       | 4 | 0x10001d1 | 0
            cpu/MEM_LOAD_RETIRED.L1_HIT,any/         | 4 | 0x2001d1  | 0
            cpu/topdown-slots-issued/                | 4 | 0x10e     | 0
            Cycles:PP                                | 0 | 0         | 0
            cpu/instructions/                        | 0 | 1         | 0
            llc-LOAD-misses                          | 3 | 0x10002   | 0
            mem:0x1000/8:w                           | 5 | 0         | 0x1000
            """)
    void encodes(String name, int type, long config, long config1) {
        Event.Encoding encoding = one(name).encodings().getFirst();
        assertThat(List.of((long) encoding.type(), encoding.config(), encoding.config1()))
                .containsExactly((long) type, config, config1);
    }

    @Test
    void groupsShareANumberAndTheirModifiers() {
        List<Event> list =
                events.resolve("cs; {cycles:p, cpu/event=1,umask=2/,mem:0x10/8:w}:u\r\nfaults", "{branches}");
        assertThat(list)
                .extracting(Event::name)
                .containsExactly("cs", "cycles:p:u", "cpu/event=1,umask=2/:u", "mem:0x10/8:w:u", "faults", "branches");
        assertThat(list).extracting(Event::group).containsExactly(Event.NO_GROUP, 0, 0, 0, Event.NO_GROUP, 1);
        assertThat(list.subList(1, 4)).allMatch(event -> event.mode() == Event.Mode.USER);
    }

    @Test
    void modifiersReachTheAttribute() {
        assertThat(attr("cycles:ppp", true).preciseIp()).isEqualTo(3);
        assertThat(one("cycles:P").modifiers().flags()).containsExactly(Modifiers.Flag.MOST_PRECISE);
        assertThat(Stream.of(EventAttr.Flag.values()).filter(attr("cycles:kHD", true)::has))
                .containsExactlyInAnyOrder(
                        EventAttr.Flag.EXCLUDE_USER,
                        EventAttr.Flag.EXCLUDE_HV,
                        EventAttr.Flag.EXCLUDE_GUEST,
                        EventAttr.Flag.PINNED);
        assertThat(attr("cycles", false).has(EventAttr.Flag.EXCLUDE_KERNEL)).isTrue();
        assertThat(attr("imc/event=4/", false).has(EventAttr.Flag.EXCLUDE_KERNEL))
                .isFalse();
    }

    @Test
    void anyEventTakesANameAndAPeriod() {
        Event event = one("cycles/period=0x100,name=MyCycles/u");
        assertThat(event.name()).isEqualTo("MyCycles");
        assertThat(event.modifiers().period()).isEqualTo(256);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "uncore_imc/cas_count_read/",
                "imc/cas_count_read/",
                "uncore_imc_*/CAS_COUNT_READ/",
                "cas_count_read"
            })
    void anUncoreEventHasEveryBoxAndItsScale(String name) {
        Event event = one(name);
        assertThat(event.encodings()).extracting(Event.Encoding::pmu).containsExactly("uncore_imc_0", "uncore_imc_1");
        assertThat(event.scale() * (1 << 20)).isEqualTo(64);
        assertThat(event.unit()).isEqualTo("MiB");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            L2_RQSTS.ALL_PF             | CORE
            r3824                       | CORE
            L2_RQSTS.REFERENCES         | CORE
            CPU_CLK_UNHALTED.THREAD_ANY | CORE
            L2_RQSTS.ALL_DEMAND_DATA_RD | THREAD
            cycles                      | THREAD
            page-faults                 | THREAD
            uncore_imc_1/event=4/       | PACKAGE
            """)
    void knowsItsScope(String name, Event.Scope scope) {
        assertThat(one(name).scope()).isEqualTo(scope);
    }

    @Test
    void aHybridProcessorHasAnEncodingForEachCoreTypeThatKnowsTheName() {
        var hybrid = new EventResolver(Presented.alderLake());
        assertThat(hybrid.resolve("instructions").encodings())
                .extracting(Event.Encoding::config)
                .containsExactly(0x4_0000_0001L, 0xA_0000_0001L);
        assertThat(hybrid.resolve("DTLB_LOAD_MISSES.WALK_COMPLETED").encodings())
                .containsExactly(
                        new Event.Encoding("cpu_core", true, 4, 0xe12, 0, 0),
                        new Event.Encoding("cpu_atom", true, 10, 0xe08, 0, 0));
        assertThat(hybrid.resolve("IDQ.MS_UOPS").encodings())
                .containsExactly(new Event.Encoding("cpu_core", true, 4, 0x2079, 0, 0));
        assertThatThrownBy(() -> hybrid.resolve("cpu_atom/IDQ.MS_UOPS/"))
                .hasMessageContaining("cpu_core, not by cpu_atom");
        for (String any : List.of("cpu_core/event=0x3c,any=1/", "r20003c", "cpu_core/cycles,any/")) {
            assertThatThrownBy(() -> hybrid.resolve(any)).hasMessageContaining("--per-core");
        }
    }

    @Test
    void tracepointsTakeWildcardsAndModifiers() {
        var kernel = new FakeKernel()
                .file("/sys/kernel/tracing/events/sched/sched_switch/id", "7")
                .file("/sys/kernel/tracing/events/sched/sched_waking/id", "8")
                .file("/sys/kernel/tracing/events/sched/enable", "0");
        var resolver = new EventResolver(kernel);
        assertThat(resolver.resolveAll(List.of("sched:*:k")))
                .extracting(Event::name)
                .containsExactly("sched:sched_switch:k", "sched:sched_waking:k");
        assertThat(resolver.resolve("SCHED:Sched_Waking").encodings().getFirst().config())
                .isEqualTo(8);
        assertThatThrownBy(() -> resolver.resolve("sched:sched_swich"))
                .hasMessageContaining("did you mean sched:sched_switch?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpu/event=1                  | closing '/'
            {cycles,cs                   | closing '}'
            cycles}                      | without a '{'
            {cycles,{cs}}                | inside a group
            {}                           | empty group
            cycles:x                     | unknown modifier
            cycles:pppp                  | unknown modifier
            cpu/umask=0x100/             | 8 bits
            cpu/event=one/               | needs a number
            cpu/evnt=1/                  | its terms are any, cmask
            gpu/event=1/                 | the PMUs are cpu, software, uncore_imc
            mem:here                     | needs a number
            mem:0x10:wx                  | code or data
            cylces                       | did you mean cycles?
            cylces:u                     | did you mean cycles?
            MEM_LOAD_RETIRD.L1_HIT       | did you mean MEM_LOAD_RETIRED.L1_HIT?
            l1_hit                       | did you mean MEM_LOAD_RETIRED.L1_HIT?
            MEM_LOAD_UOPS_RETIRED.L1_HIT | belongs to Haswell, Alder Lake E-cores; did you mean MEM_LOAD_RETIRED.L1_HIT?
            L2_RQSTS.HWPF_MISS           | did you mean L2_RQSTS.PF_MISS?
            """)
    void aMistakeIsNamed(String name, String message) {
        assertThatThrownBy(() -> events.resolve(name))
                .isInstanceOf(CyclescopeException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anyTextResolvesOrIsRefusedCleanly() {
        String[] pieces = {
            "cpu", "cycles", "/", "/", ",", ":", "{", "}", "=", "event", "0x", "1", "mem:", "u", "*", "imc", "name",
            "..", "r", " ", "\0", "any"
        };
        var random = new Random(3);
        int resolved = 0;
        for (int round = 0; round < 1500; round++) {
            String text = random.ints(1 + random.nextInt(7), 0, pieces.length)
                    .mapToObj(i -> pieces[i])
                    .collect(Collectors.joining());
            Throwable failure = catchThrowable(() -> events.encode(text));
            assertThat(failure == null || failure instanceof CyclescopeException)
                    .as("%s: %s", text, failure)
                    .isTrue();
            resolved += failure == null ? 1 : 0;
        }
        assertThat(resolved).isPositive();
    }
}

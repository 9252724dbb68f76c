package dev.cyclescope.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleFormat;
import dev.cyclescope.internal.records.SampleLayout;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.sampling.SamplingOptions.BranchFilter;
import dev.cyclescope.sampling.SamplingOptions.CallGraph;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.PerfAttributes;
import dev.cyclescope.testing.Presented;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/// What would be asked of processors with PEBS, LBR and IBS.
class PresentedMachinesTest {
    private static final String HASWELL = "GenuineIntel-6-3C-3";
    private static final String SKYLAKE = "GenuineIntel-6-9E-A";
    private static final String LOADS = "event=0xcd,umask=0x1,ldlat=3";
    private static final int ENODATA = 61;
    private static final List<String> BRANCH_BITS = List.of(("USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX "
                    + "IN_TX NO_TX COND CALL_STACK IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX")
            .split(" ", -1));

    private static FakeKernel intel(String cpu) {
        return Presented.intel(new FakeKernel(), cpu)
                .pmu(
                        "cpu",
                        EventAttr.TYPE_RAW,
                        "events/mem-loads",
                        LOADS,
                        "events/mem-stores",
                        "event=0xd0,umask=0x82");
    }

    private static Plan plan(FakeKernel kernel, SamplingOptions options) {
        return new Plan(kernel, options, Target.command(List.of("true")));
    }

    private static SamplingOptions of(String event) {
        return new SamplingOptions().events(event);
    }

    static Stream<Arguments> requests() {
        return Stream.of(
                Arguments.of("-e cycles:pp -c 10007", of("cycles:pp").period(10007)),
                Arguments.of(
                        "-e cycles:ppp -g -F 999",
                        of("cycles:ppp").callGraph(CallGraph.FP).frequency(999)),
                Arguments.of("-e cycles:up -b", of("cycles:up").branches(List.of(BranchFilter.ANY))),
                Arguments.of(
                        "-e cycles -j any_call,u",
                        of("cycles").branches(List.of(BranchFilter.ANY_CALL, BranchFilter.U))),
                Arguments.of(
                        "-e cycles -j cond,ind_jmp,k",
                        of("cycles").branches(List.of(BranchFilter.COND, BranchFilter.IND_JMP, BranchFilter.K))),
                Arguments.of("-e cycles --call-graph lbr", of("cycles").callGraph(CallGraph.LBR)),
                Arguments.of(
                        "-e cpu/event=0xd1,umask=0x20/pp -d -c 101",
                        of("cpu/event=0xd1,umask=0x20/pp").dataAddresses().period(101)),
                // What `perf mem record --ldlat 63` runs. perf 6.1 ORs the term into the alias's own 3.
                Arguments.of(
                        "-W -d --sample-identifier -e cpu/mem-loads,ldlat=63/ppp",
                        new SamplingOptions().memory().loadLatency(63)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("requests")
    void attributesArePerfs(String perfOptions, SamplingOptions options) {
        FakeKernel kernel = intel(SKYLAKE);
        EventAttr attr = plan(kernel, options).items.getFirst().attr;
        var ours = new HashMap<String, Long>();
        ours.put("type", (long) attr.type());
        ours.put("precise_ip", (long) attr.preciseIp());
        for (EventAttr.Field field : EventAttr.Field.values()) {
            ours.put(field.name().toLowerCase(Locale.ROOT), attr.get(field));
        }
        for (EventAttr.Flag flag : EventAttr.Flag.values()) {
            ours.put(flag.name().toLowerCase(Locale.ROOT), attr.has(flag) ? 1L : 0L);
        }
        ours.values().removeIf(value -> value == 0);
        Map<String, Long> theirs = perfsAttribute(kernel, perfOptions);
        // perf takes build ids from the files afterwards, and looks into BPF programs. Its versions differ on guests.
        for (String key : List.of("size", "build_id", "bpf_event", "exclude_guest", "exclude_callchain_user")) {
            ours.remove(key);
            theirs.remove(key);
        }
        assertThat(ours).isEqualTo(theirs);
    }

    private static Map<String, Long> perfsAttribute(FakeKernel kernel, String options) {
        String log = PerfAttributes.perf(
                        kernel, SKYLAKE, ("record -vv -o /dev/null " + options + " true").split(" ", -1))
                .err();
        var fields = new HashMap<String, Long>();
        PerfAttributes.tried(log).getFirst().forEach((name, text) -> fields.put(name, value(name, text)));
        fields.values().removeIf(value -> value == 0);
        return fields;
    }

    private static long value(String field, String text) {
        List<String> bits = switch (field) {
            case "sample_type" ->
                Stream.of(SampleField.values()).map(Enum::name).toList();
            case "read_format" -> List.of("TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP", "LOST");
            case "branch_sample_type" -> BRANCH_BITS;
            default -> List.of();
        };
        return bits.isEmpty()
                ? Long.decode(text)
                : Stream.of(text.split("\\|", -1))
                        .mapToLong(name -> 1L << bits.indexOf(name))
                        .sum();
    }

    @Test
    void takesTheHighestPreciseLevelThatOpens() {
        FakeKernel kernel = intel(HASWELL).onOpen(event -> {
            if (event.attr.preciseIp() > 2) {
                throw new SystemCallException("perf_event_open", Errno.EOPNOTSUPP);
            }
        });
        SampledEvent event =
                Pebs.describe(kernel, plan(kernel, new SamplingOptions())).getFirst();
        assertThat(event.preciseLevel()).isEqualTo(2);
        assertThat(event.pebs()).isTrue();
        assertThatThrownBy(() -> plan(kernel, of("cycles:ppp"))).hasMessageContaining("cycles:ppp");
    }

    private static List<String> obstacles(String cpu, SamplingOptions options) {
        FakeKernel kernel = intel(cpu);
        return Pebs.describe(kernel, plan(kernel, options)).getFirst().batchingObstacles();
    }

    @Test
    void saysWhatPreventsBatching() {
        List<BranchFilter> any = List.of(BranchFilter.ANY);
        assertThat(obstacles(SKYLAKE, of("cycles:pp").period(9973))).isEmpty();
        assertThat(obstacles(SKYLAKE, of("cycles:pp").callGraph(CallGraph.FP)))
                .containsExactly("a frequency (give a period with -c)", "call chains");
        assertThat(obstacles(SKYLAKE, of("cycles:pp").period(9973).branches(any)))
                .containsExactly("branch stacks before Ice Lake");
        assertThat(obstacles("GenuineIntel-6-6A-6", of("cycles:pp").period(9973).branches(any)))
                .isEmpty();
        assertThat(obstacles(HASWELL, of("cycles:pp").period(9973))).containsExactly("time stamps before Skylake");
        assertThat(obstacles(SKYLAKE, of("cycles/period=9973/pp,instructions:pp")))
                .containsExactly("sharing the buffer with instructions:pp");
    }

    @Test
    void loadsOnAPerformanceCoreFollowTheirHelper() {
        FakeKernel kernel = Presented.alderLake()
                .pmu(
                        "cpu_core",
                        EventAttr.TYPE_RAW,
                        "events/mem-loads",
                        LOADS,
                        "events/mem-loads-aux",
                        "event=0x03,umask=0x82")
                .pmu("cpu_atom", Presented.ATOM_TYPE, "events/mem-loads", "event=0xd0,umask=0x5,ldlat=3");
        kernel.onOpen(event -> {
            if (event.attr.get(EventAttr.Field.CONFIG) == 0x1cd
                    && event.group.getFirst().attr.get(EventAttr.Field.CONFIG) != 0x8203) {
                throw new SystemCallException("perf_event_open", ENODATA);
            }
        });
        var described = new ArrayList<String>();
        for (Plan.Item item : plan(kernel, new SamplingOptions().memory()).items) {
            described.add("%x/%d on %s%s"
                    .formatted(
                            item.attr.get(EventAttr.Field.CONFIG),
                            item.attr.get(EventAttr.Field.CONFIG1),
                            item.cpus,
                            item.attr.has(EventAttr.Flag.MMAP_DATA) ? ", with mappings" : ""));
        }
        assertThat(described)
                .containsExactlyInAnyOrder(
                        "8203/0 on {0, 1, 2, 3}",
                        "1cd/30 on {0, 1, 2, 3}",
                        "5d0/30 on {4, 5}",
                        "9/0 on {0, 1, 2, 3, 4, 5}, with mappings");
    }

    @Test
    void memoryOnAmdIsIbs() {
        FakeKernel kernel = Presented.zen4().pmu("ibs_op", 11, "format/cnt_ctl", "config:19");
        EventAttr attr = plan(kernel, new SamplingOptions().memory()).items.getFirst().attr;
        long wanted = SampleLayout.ADDR | SampleLayout.DATA_SRC | SampleLayout.WEIGHT_STRUCT;
        assertThat(attr.type()).isEqualTo(11);
        assertThat(attr.get(EventAttr.Field.SAMPLE_TYPE) & wanted).isEqualTo(wanted);
        // The driver refuses every filter.
        assertThat(attr.has(EventAttr.Flag.EXCLUDE_GUEST) || attr.has(EventAttr.Flag.EXCLUDE_KERNEL))
                .isFalse();
        assertThatThrownBy(() -> plan(Presented.zen4(), new SamplingOptions().memory()))
                .hasMessageContaining("neither");
    }

    @Test
    void anOldKernelGetsOnlyWhatItKnows() {
        FakeKernel kernel = intel(SKYLAKE).onOpen(event -> {
            if (event.attr.has(EventAttr.Flag.BUILD_ID)
                    || (event.attr.get(EventAttr.Field.READ_FORMAT) & SampleFormat.READ_LOST) != 0
                    || (event.attr.get(EventAttr.Field.SAMPLE_TYPE) & SampleLayout.WEIGHT_STRUCT) != 0) {
                throw new SystemCallException("perf_event_open", Errno.EINVAL);
            }
        });
        EventAttr attr = plan(kernel, new SamplingOptions().memory()).items.getFirst().attr;
        assertThat(attr.preciseIp()).isEqualTo(3);
        assertThat(attr.get(EventAttr.Field.SAMPLE_TYPE) & SampleLayout.WEIGHT).isNotZero();
        assertThat(attr.has(EventAttr.Flag.INHERIT)).isTrue();
    }
}

package dev.cyclescope.tracing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleFormat;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Presented;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.testing.Steady;
import dev.cyclescope.tracing.TraceOptions.Timing;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// What we ask of the kernel on presented machines.
@EnabledOnOs(architectures = "amd64")
@Steady
class AttributesTest {
    private static final Target TRUE = Target.command(List.of("true"));

    private final Path file = Scratch.folder().resolve("perf.data");

    record Case(String perfOptions, Supplier<FakeAuxKernel> machine, TraceOptions options) {
        @Override
        public String toString() {
            return perfOptions;
        }
    }

    private static FakeAuxKernel sapphireRapids() {
        return new FakeAuxKernel(FakeAuxKernel.withPt(Presented.intel(new FakeKernel(), "GenuineIntel-6-8F-8"), true));
    }

    private static FakeAuxKernel broadwell() {
        FakeAuxKernel kernel = FakeAuxKernel.skylake();
        Stream.of("mtc", "mtc_periods", "psb_cyc", "psb_periods", "cycle_thresholds", "ip_filtering")
                .forEach(name -> kernel.machine.pmu("intel_pt", FakeAuxKernel.PT_TYPE, "caps/" + name, "0"));
        return kernel;
    }

    static Stream<Case> cases() {
        return Stream.of(
                new Case("-e intel_pt//u -m ,16M", FakeAuxKernel::skylake, new TraceOptions()),
                new Case("-e intel_pt//u -m ,16M", AttributesTest::broadwell, new TraceOptions()),
                new Case(
                        "-e intel_pt/cyc,cyc_thresh=2,noretcomp,psb_period=5,mtc_period=9/ -S",
                        FakeAuxKernel::skylake,
                        new TraceOptions()
                                .cycleThreshold(2)
                                .noReturnCompression()
                                .psbPeriod(5)
                                .mtcPeriod(9)
                                .includeKernel()
                                .snapshot()),
                new Case(
                        "-e intel_pt/tsc=0,mtc=0,mtc_period=0/u -m ,1M --per-thread -T",
                        FakeAuxKernel::skylake,
                        new TraceOptions().timing(Timing.NONE).bufferBytes(1 << 20)),
                new Case(
                        "-e intel_pt/ptw,branch=0/u -m ,16M",
                        AttributesTest::sapphireRapids,
                        new TraceOptions().ptwrite().noBranches()),
                new Case(
                        "-e intel_pt/ptw,fup_on_ptw/u -m ,16M",
                        FakeAuxKernel::alderLake,
                        new TraceOptions().ptwriteAddresses()),
                new Case(
                        "-e intel_bts//u --per-thread -T",
                        FakeAuxKernel::skylake,
                        new TraceOptions().with(TraceMechanism.BTS)),
                new Case(
                        "-e intel_bts//u --per-thread -T",
                        AttributesTest::sapphireRapids,
                        new TraceOptions().with(TraceMechanism.BTS)),
                new Case(
                        "-e intel_bts// --per-thread -T",
                        FakeAuxKernel::alderLake,
                        new TraceOptions().with(TraceMechanism.BTS).includeKernel()));
    }

    /// perf sets up a trace only if CPUID says Intel, as it does under valgrind. It prints both attributes itself.
    @ParameterizedTest
    @MethodSource("cases")
    void equalThoseOfPerf(Case example) {
        FakeAuxKernel kernel = example.machine.get();
        kernel.trace(example.options, TRUE, file).stop();
        var command = new ArrayList<>(List.of(
                "valgrind",
                "-q",
                "--tool=none",
                "--trace-children=yes",
                "perf",
                "record",
                "-vv",
                "-o",
                file + ".perf"));
        command.addAll(List.of((example.perfOptions + " true").split(" ", -1)));
        var perf = new ProcessBuilder(command);
        perf.environment().put("SYSFS_PATH", kernel.path("/sys").toString());

        List<String> theirs = Outcome.of(perf, _ -> {})
                .err()
                .lines()
                .dropWhile(line -> !line.equals("perf_event_attr:"))
                .skip(1)
                .takeWhile(line -> line.startsWith("  "))
                .map(line -> line.strip().replaceFirst(" {2,}", ": "))
                .toList();

        String ours = Outcome.of("perf", "evlist", "-v", "-i", file)
                .output()
                .lines()
                .findFirst()
                .orElseThrow();
        assertThat(theirs).hasSizeGreaterThan(7);
        assertThat(comparable(ours.substring(ours.indexOf(": ") + 2))).isEqualTo(comparable(String.join(", ", theirs)));
    }

    /// Later versions of perf have a longer attribute, name the PMU, and no longer keep BTS from guests.
    private static String comparable(String attribute) {
        String plain = attribute.replaceAll(" \\(\\w+\\)|, size: \\d+", "");
        return plain.startsWith("type: " + FakeAuxKernel.BTS_TYPE) ? plain.replace(", exclude_guest: 1", "") : plain;
    }

    @Test
    void optionsAreCheckedAgainstTheProcessor() {
        FakeAuxKernel skylake = FakeAuxKernel.skylake();

        assertThat(skylake.obstacle(new TraceOptions().ptwrite()).orElseThrow()).contains("no PTWRITE");
        assertThat(skylake.obstacle(new TraceOptions().mtcPeriod(4)).orElseThrow())
                .endsWith("it allows 0, 3, 6, 9");
        assertThat(skylake.obstacle(new TraceOptions().psbPeriod(-1)).orElseThrow())
                .contains("PSB period cannot be -1");
        assertThat(skylake.obstacle(new TraceOptions().cycleThreshold(14)).orElseThrow())
                .contains("cycle threshold");
        assertThat(skylake.obstacle(new TraceOptions().timing(Timing.TSC).mtcPeriod(3))
                        .orElseThrow())
                .contains("finer timing");
        assertThat(broadwell()
                        .obstacle(new TraceOptions().timing(Timing.CYCLES))
                        .orElseThrow())
                .contains("no cycle counts");
        assertThat(broadwell()
                        .obstacle(new TraceOptions().filter("0x1000/0x10"))
                        .orElseThrow())
                .contains("by 0 ranges");
        assertThatThrownBy(() -> new TraceOptions().snapshot().function("f"))
                .hasMessage("following one function needs stepping, but a snapshot needs Intel PT");
    }

    @Test
    void filtersByTheOffsetsOfASymbolAsPerfDoes() {
        Path program = Gcc.HOST.program(
                "__attribute__((noipa)) int chosen(int n) { return n - 1; } int main(int n, char **v) { return !v + chosen(n); }",
                "-no-pie");
        String[] symbol = Outcome.of("nm", "-S", program)
                .output()
                .lines()
                .filter(line -> line.endsWith(" chosen"))
                .findFirst()
                .orElseThrow()
                .split(" ", -1);
        String range = "0x%x/0x%x@%s"
                .formatted(Long.parseLong(symbol[0], 16) - 0x400000, Long.parseLong(symbol[1], 16), program);
        FakeAuxKernel kernel = FakeAuxKernel.skylake();
        Target target = Target.command(List.of(program.toString()));

        try (var _ =
                kernel.trace(new TraceOptions().filter("chosen").filter("STOP chosen @ " + program), target, file)) {
            assertThat(kernel.buffers())
                    .hasSize(4)
                    .allMatch(buffer -> buffer.owner.filter.equals("filter " + range + ",stop " + range));
        }

        assertThat(Outcome.of("perf", "script", "-D", "-i", file).output())
                .contains("filter " + range + ",stop " + range);
        assertThatThrownBy(() -> kernel.trace(new TraceOptions().filter("absent"), target, file))
                .hasMessageContaining("no function absent");
        assertThatThrownBy(() -> kernel.trace(new TraceOptions().filter("0x10"), target, file))
                .hasMessageContaining("is no filter");
    }

    private TraceMechanism chosenOn(FakeAuxKernel kernel) {
        return kernel.trace(new TraceOptions(), TRUE, file).stop().mechanism();
    }

    @Test
    void choosesTheCheapestMechanismThatWorks() {
        FakeKernel bare = Presented.machine(new FakeKernel(), "GenuineIntel-6-3C-3", "hypervisor", 1, 1, 1);
        FakeAuxKernel busy = FakeAuxKernel.skylake();
        busy.machine.onOpen(event -> {
            if (event.attr.type() == FakeAuxKernel.PT_TYPE) {
                throw new SystemCallException("perf_event_open", Errno.EBUSY);
            }
        });

        assertThat(chosenOn(FakeAuxKernel.alderLake())).isEqualTo(TraceMechanism.PT);
        assertThat(chosenOn(busy)).isEqualTo(TraceMechanism.BTS);
        try (var tracer = new FakeAuxKernel(bare).trace(new TraceOptions(), TRUE, file)) {
            assertThat(tracer.mechanism()).isEqualTo(TraceMechanism.STEP);
            assertThat(tracer.passedOver()).hasSize(2).allMatch(reason -> reason.contains("virtual machine"));
        }
    }

    @Test
    void asksAnOlderKernelForLess() {
        FakeAuxKernel kernel = FakeAuxKernel.skylake();
        kernel.machine.onOpen(event -> {
            if ((event.attr.get(EventAttr.Field.READ_FORMAT) & SampleFormat.READ_LOST) != 0
                    || event.attr.has(EventAttr.Flag.BUILD_ID)) {
                throw new SystemCallException("perf_event_open", Errno.EINVAL);
            }
        });

        assertThat(chosenOn(kernel)).isEqualTo(TraceMechanism.PT);
    }

    @Test
    void reportsTheBufferThatWasGranted() {
        FakeAuxKernel kernel = FakeAuxKernel.skylake();
        kernel.lockedBytesLimit = 10 << 20;

        TraceSummary summary = kernel.trace(new TraceOptions().bufferBytes(5 << 20), TRUE, file)
                .stop();

        assertThat(summary.bufferBytes()).isEqualTo(1 << 20);
        assertThat(summary.notes()).singleElement().asString().contains("1024 KiB in place of 8192", "ulimit -l");
        assertThat(kernel.events()).isEmpty();
        kernel.lockedBytesLimit = 20 << 10;
        assertThatThrownBy(() -> kernel.trace(new TraceOptions(), TRUE, file)).hasMessageContaining("locked memory");
        try (var kept = PerfData.open(file)) {
            assertThat(kept.events().getFirst().name()).isEqualTo("intel_pt//u");
        }
    }
}

package dev.cyclescope.doctor;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.internal.doctor.Trials;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.UserPage;
import dev.cyclescope.registers.PresentedMsr;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.FakeRegisters;
import dev.cyclescope.testing.Presented;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Each cause, on a machine that the test describes. The command's tests try seccomp and an ordinary user for real.
class DoctorTest {
    private static final String COFFEE_LAKE = "GenuineIntel-6-9E-A";

    private long mappableBytes = Long.MAX_VALUE;
    private final FakeKernel kernel = new FakeKernel() {
        @Override
        public long map(int fd, long bytes) {
            if (bytes > mappableBytes) {
                throw new SystemCallException("mmap", Errno.EPERM);
            }
            return super.map(fd, 1);
        }
    };

    private void refuse(int errno, Predicate<FakeKernel.Opened> which) {
        kernel.onOpen(event -> {
            if (which.test(event)) {
                throw new SystemCallException("perf_event_open", errno);
            }
        });
    }

    private FakeKernel capableMachine() {
        assumeTrue(kernel.arch() == Arch.X86_64, "the presented machine is an x86");
        return Presented.intel(kernel, COFFEE_LAKE)
                .pmu("intel_pt", 8, "caps/ptwrite", "1")
                .pmu("intel_bts", 9)
                .pmu("uncore_imc", 12, "cpumask", "0")
                .file("/dev/cpu/0/msr", " ".repeat(32))
                .file("/sys/kernel/tracing/events/sched/sched_switch/id", "7");
    }

    /// The kinds of obstacle, and the mechanisms that meet each.
    private Map<String, List<Mechanism>> obstacles() {
        var obstacles = new TreeMap<String, List<Mechanism>>();
        for (Finding finding : Doctor.examine(kernel).findings()) {
            finding.obstacle()
                    .ifPresent(it -> obstacles
                            .computeIfAbsent(it.kind(), _ -> new ArrayList<>())
                            .add(finding.mechanism()));
        }
        assertThat(kernel.open()).isEmpty();
        return obstacles;
    }

    private Finding.Obstacle obstacle(Mechanism mechanism) {
        return Doctor.examine(kernel).finding(mechanism).obstacle().orElseThrow();
    }

    @Test
    void everythingWorksOnACapableMachine() {
        capableMachine();
        refuse(Errno.EINVAL, event -> event.group.size() > 5 || event.attr.preciseIp() > 2);
        assertThat(obstacles()).isEmpty();
        Diagnosis diagnosis = Doctor.examine(kernel);
        assertThat(diagnosis.finding(Mechanism.COUNTERS).detail()).isEqualTo("5 at once");
        assertThat(diagnosis.finding(Mechanism.PEBS).detail()).isEqualTo("up to :pp");
    }

    @Test
    void describesSocketsSiblingsAndCoreTypes() {
        Machine server = Doctor.examine(Presented.skylakeServer()).machine();
        assertThat(List.of(server.sockets(), server.cores(), server.cpus())).containsExactly(2, 4, 8);
        assertThat(server.smt()).isTrue();
        assertThat(server.hypervisor()).isEmpty();
        assertThat(Doctor.examine(Presented.alderLake()).machine().coreTypes())
                .isEqualTo(Map.of("cpu_core", "0-3", "cpu_atom", "4-5"));
    }

    @Test
    void noPmu() {
        Presented.machine(kernel, COFFEE_LAKE, "hypervisor", 1, 2, 1);
        refuse(Errno.ENOENT, event -> event.attr.type() == EventAttr.TYPE_HARDWARE);
        assertThat(obstacles().get("no_pmu"))
                .contains(
                        Mechanism.COUNTERS,
                        Mechanism.USER_READS,
                        Mechanism.PEBS,
                        Mechanism.LBR,
                        Mechanism.PT,
                        Mechanism.UNCORE);
        assertThat(Doctor.examine(kernel).machine().hypervisor()).isPresent();
    }

    @Test
    void aHypervisorThatPassesOnOnlyTheCounters() {
        Presented.machine(Presented.intel(kernel, COFFEE_LAKE), COFFEE_LAKE, "hypervisor", 1, 2, 1);
        refuse(Errno.EOPNOTSUPP, event -> event.attr.get(EventAttr.Field.SAMPLE_PERIOD) != 0);
        assertThat(List.of(Mechanism.PEBS, Mechanism.LBR, Mechanism.PT))
                .allMatch(it -> obstacle(it).cause().contains("hypervisor"));
    }

    @Test
    void paranoidLevelTwo() {
        capableMachine().file("/proc/sys/kernel/perf_event_paranoid", "2");
        refuse(Errno.EACCES, event -> event.pid == -1 || !event.attr.has(EventAttr.Flag.EXCLUDE_KERNEL));
        assertThat(obstacles())
                .isEqualTo(Map.of(
                        "paranoid",
                        List.of(
                                Mechanism.KERNEL_MODE,
                                Mechanism.WHOLE_CPUS,
                                Mechanism.BTS,
                                Mechanism.UNCORE,
                                Mechanism.TRACEPOINTS)));
        assertThat(obstacle(Mechanism.KERNEL_MODE).fix()).endsWith("perf_event_paranoid=1");
        assertThat(obstacle(Mechanism.UNCORE).fix()).endsWith("perf_event_paranoid=0");
    }

    @Test
    void debiansLevelThreeIsNotMistakenForTheFilterThatIsAlsoThere() {
        capableMachine()
                .file("/proc/sys/kernel/perf_event_paranoid", "3")
                .file("/proc/thread-self/status", "Seccomp:\t2\nCapEff:\t0000004000000000");
        refuse(Errno.EACCES, _ -> true);
        assertThat(obstacles()).containsOnlyKeys("paranoid");
        assertThat(obstacle(Mechanism.COUNTERS).cause()).contains("is 3", "all events");
        assertThat(obstacle(Mechanism.COUNTERS).fix()).endsWith("perf_event_paranoid=2");
    }

    @ParameterizedTest
    @CsvSource({
        "2, 1, seccomp",
        "2, 38, seccomp",
        "0, 38, no_perf_events",
        "0, 13, policy",
        "0, 16, busy",
        "0, 24, open_files"
    })
    void aCallThatAlwaysFails(int seccompMode, int errno, String kind) {
        capableMachine().file("/proc/thread-self/status", "Seccomp:\t" + seccompMode);
        refuse(errno, _ -> true);
        assertThat(obstacles()).containsOnlyKeys(kind);
    }

    @Test
    void lockdown() {
        capableMachine().file("/sys/kernel/security/lockdown", "[none] integrity confidentiality");
        assertThat(obstacles()).isEmpty();
        kernel.file("/sys/kernel/security/lockdown", "none [integrity] confidentiality");
        assertThat(obstacles()).isEqualTo(Map.of("lockdown", List.of(Mechanism.MSRS)));
        kernel.file("/sys/kernel/security/lockdown", "none integrity [confidentiality]");
        assertThat(kernel.path("/sys/kernel/tracing/events/sched/sched_switch/id")
                        .toFile()
                        .delete())
                .isTrue();
        assertThat(obstacles()).isEqualTo(Map.of("lockdown", List.of(Mechanism.MSRS, Mechanism.TRACEPOINTS)));
    }

    @Test
    void rdpmcTurnedOff() {
        capableMachine().onOpen(event -> event.page.set(JAVA_LONG, UserPage.CAPABILITIES, 0));
        assertThat(obstacles()).isEqualTo(Map.of("user_reads_off", List.of(Mechanism.USER_READS)));
        assertThat(obstacle(Mechanism.USER_READS).fix()).contains("/rdpmc");
    }

    @Test
    void theNmiWatchdogTakesACounter() {
        capableMachine().file("/proc/sys/kernel/nmi_watchdog", "1");
        kernel.onOpen(event -> event.group.getFirst().runningNanos = event.group.size() > 3 ? 0 : 1);
        assertThat(obstacles()).isEqualTo(Map.of("nmi_watchdog", List.of(Mechanism.COUNTERS)));
        assertThat(Doctor.examine(kernel).finding(Mechanism.COUNTERS).detail()).isEqualTo("3 at once");
    }

    @Test
    void countersThatOpenAndNeverRunDoNotWork() {
        capableMachine().onOpen(event -> event.runningNanos = 0);
        assertThat(obstacles()).isEqualTo(Map.of("too_many_events", List.of(Mechanism.COUNTERS)));
    }

    @Test
    void lockedMemory() {
        capableMachine();
        mappableBytes = 100_000;
        assertThat(obstacles()).isEqualTo(Map.of("locked_memory", List.of(Mechanism.SAMPLE_BUFFERS)));
        assertThat(Doctor.examine(kernel).finding(Mechanism.SAMPLE_BUFFERS).detail())
                .startsWith("64 KiB");
        mappableBytes = 0;
        assertThat(obstacles())
                .isEqualTo(Map.of("locked_memory", List.of(Mechanism.USER_READS, Mechanism.SAMPLE_BUFFERS)));
    }

    @Test
    void missingDriversAndFeatures() {
        assumeTrue(kernel.arch() == Arch.X86_64, "the presented machine is an x86");
        Presented.machine(Presented.intel(kernel, COFFEE_LAKE), COFFEE_LAKE, "bts pti", 1, 2, 2)
                .pmu("intel_pt", 8, "caps/ptwrite", "0");
        assertThat(obstacle(Mechanism.MSRS).fix()).endsWith("modprobe msr");
        assertThat(obstacle(Mechanism.UNCORE).fix()).endsWith("modprobe intel_uncore");
        assertThat(obstacle(Mechanism.BTS).cause()).contains("page-table isolation");
        assertThat(obstacle(Mechanism.PTWRITE).cause()).contains("no PTWRITE");
    }

    @Test
    void registersThatAnEarlierRunLeftChanged() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        PresentedMsr.of(machine).write("0", "0x1a4", 1);
        assertThat(new Trials(machine)
                        .tryOut(Mechanism.MSRS)
                        .obstacle()
                        .orElseThrow()
                        .fix())
                .endsWith("msr restore");
    }

    @Test
    void saysWhetherBtsIsFilteredByPrivilegeLevel() {
        capableMachine();
        assertThat(Doctor.examine(kernel).finding(Mechanism.BTS).detail()).contains("cannot filter", "DS-CPL");
        Presented.machine(kernel, COFFEE_LAKE, "bts ds_cpl", 1, 2, 2);
        assertThat(Doctor.examine(kernel).finding(Mechanism.BTS).detail()).contains("CPU filters");
    }

    @Test
    void anMsrDeviceThatCannotBeReadOrWritten() {
        capableMachine().file("/sys/module/msr/parameters/allow_writes", "off");
        assertThat(obstacle(Mechanism.MSRS).cause()).contains("allow_writes");
        // A device that gives less than was asked for is refusing.
        kernel.file("/dev/cpu/0/msr", "");
        assertThat(obstacle(Mechanism.MSRS).kind()).isEqualTo("needs_root");
    }
}

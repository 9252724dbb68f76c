package dev.cyclescope.registers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.linux.Device;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.prefetch.PresentedPrefetchers;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.FakeRegisters;
import dev.cyclescope.testing.Presented;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MsrTest {
    private final FakeRegisters machine = FakeRegisters.haswell(4);
    private final Msr msr = PresentedMsr.of(machine);

    @ParameterizedTest
    @CsvSource({
        "0x186, 0x186",
        "186H, 0x186",
        "IA32_PERFEVTSEL1, 0x187",
        "perfevtsel0, 0x186",
        "MSR_CORE_X, 0",
        "ia32_perf_global_ctrl, 0x38f",
        "global-ctrl, 0x38f",
        "MSR_MISC_FEATURE_CONTROL, 0x1a4",
        "MSR_OFFCORE_RSP1, 0x1a7",
        "186, 0",
        "0x100000000, 0"
    })
    void aRegisterIsANameOrAHexadecimalAddress(String typed, String address) {
        if (address.equals("0")) {
            assertThatThrownBy(() -> msr.read("0", typed)).hasMessageContaining(typed);
        } else {
            assertThat(msr.read("0", typed).getFirst().register().address()).isEqualTo(Long.decode(address));
        }
    }

    @Test
    void showTellsWhoUsesEachCounter() {
        machine.withWatchdog().set(0, 0x186, 0x5301D1).set(0, 0x187, 0x4100C4).set(0, 0x38E, 2);
        msr.program("0", "IDQ.MS_UOPS:u");
        PmuState state = msr.show("0").getFirst();
        assertThat(state.counters())
                .extracting(it -> it.name() + " " + it.user() + " " + it.running() + " " + it.overflowed() + " "
                        + it.control().events())
                .containsExactly(
                        "pmc0 PERF false false [MEM_LOAD_UOPS_RETIRED.L1_HIT]",
                        "pmc1 OTHER false true [BR_INST_RETIRED.ALL_BRANCHES]",
                        "pmc2 CYCLESCOPE true false [IDQ.MS_UOPS]",
                        "pmc3 NONE false false []",
                        "fixed0 NONE false false [INST_RETIRED.ANY]",
                        "fixed1 NMI_WATCHDOG true false [CPU_CLK_UNHALTED.THREAD]",
                        "fixed2 NONE false false [CPU_CLK_UNHALTED.REF_TSC]");
        assertThat(state.controls().get(1).fields())
                .contains(entry("pmc2", 1L), entry("fixed1", 1L), entry("pmc0", 0L));
        assertThat(msr.read("0", "0x1a4").getFirst().otherBits()).isEqualTo(0x800);
    }

    @Test
    void programGivesEachEventsRdpmcSelector() {
        assertThat(msr.program("1", "r01a1,ref-cycles,r02a1").counters())
                .extracting(counter -> counter.rdpmcSelector().orElseThrow())
                .containsExactly(0L, 0x40000002L, 1L);
        machine.occur(1, 0x2A1, 5);
        assertThat(machine.get(1, 0xC2)).isEqualTo(5);
        machine.pmu("cpu", 4, "rdpmc", "1");
        assertThat(msr.rdpmc()).isEqualTo(Msr.Rdpmc.WITH_MAPPED_EVENT);
        assertThatThrownBy(() -> msr.count("1", "ref-cycles"))
                .hasMessageEndingWith("free it with: cyclescope msr restore");
    }

    /// What is planned for a model by its id is what its fake takes.
    @ParameterizedTest
    @CsvSource({
        "GenuineIntel-6-3C-3, '', 0",
        "GenuineIntel-6-97, core, 0",
        "GenuineIntel-6-97, ATOM, 4",
        "AuthenticAMD-25-11, '', 1"
    })
    void aDryRunForAnotherProcessorPlansTheSameWrites(String cpu, String coreType, String cpus) {
        FakeRegisters real =
                cpu.contains("3C") ? machine : cpu.contains("97") ? FakeRegisters.alderLake() : FakeRegisters.zen4();
        Function<Msr, List<String>> writes = it -> it.program(cpus, "cycles,instructions,branches:u").writes().stream()
                .map(write -> write.register() + "=" + write.value())
                .toList();
        assertThat(writes.apply(Msr.of(CpuId.parse(cpu), coreType))).isEqualTo(writes.apply(PresentedMsr.of(real)));
    }

    @ParameterizedTest
    @CsvSource({"2, sudo modprobe msr", "13, 'needs root, with CAP_SYS_RAWIO'", "1, 'needs root, with CAP_SYS_RAWIO'"})
    void aMissingModuleOrPrivilegeIsNamed(int errno, String message) {
        machine.openErrno = errno;
        assertThatThrownBy(() -> msr.read("0", "TSC")).hasMessageContaining(message);
        assertThatThrownBy(() -> msr.count("0", "cycles")).hasMessageContaining(message);
        assertThatThrownBy(() -> PresentedPrefetchers.of(machine).turnOff("0", "all"))
                .hasMessageContaining(message);
        assertThat(machine.path("/run/cyclescope")).doesNotExist();
        assertThat(msr.dryRun().write("0", "0x1a4", 1).notes())
                .singleElement()
                .asString()
                .contains("taken to be 0");
    }

    @Test
    void lockdownAndTheModulesSettingAreNamedAndLeaveNoJournal() {
        machine.beforeWrite = _ -> {
            throw new SystemCallException("pwrite64", Errno.EPERM);
        };
        machine.file("/sys/module/msr/parameters/allow_writes", "off");
        assertThatThrownBy(() -> msr.write("0", "0x1a4", 1)).hasMessageContaining("allow_writes is off");
        machine.file("/sys/kernel/security/lockdown", "none [integrity] confidentiality");
        assertThatThrownBy(() -> msr.count("0", "cycles")).hasMessageContaining("locked down (integrity)");
        assertThat(msr.leftovers()).isEmpty();
    }

    @Test
    void aHypervisorIsNamedWhetherItHidesFaultsOrDrops() {
        Presented.machine(machine, "GenuineIntel-6-3C-3", "hypervisor", 1, 2, 2);
        assertThatThrownBy(() -> msr.read("0", "0x1234")).hasMessageContaining("the hypervisor does not pass on");
        machine.dropsWrites = true;
        assertThatThrownBy(() -> msr.count("0", "cycles"))
                .hasMessageContaining("the hypervisor does not pass on writes to it");
        assertThatThrownBy(() -> PresentedPrefetchers.of(machine).turnOff("0", "l2"))
                .hasMessageContaining("hypervisor");
        assertThatThrownBy(() -> msr.count("0", "imc/data_reads/"))
                .hasMessageContaining("the hypervisor does not pass on the uncore");
        machine.leaf("a/0", 0, 0, 0, 0);
        assertThatThrownBy(() -> PresentedMsr.of(machine).show("0"))
                .hasMessageContaining("the hypervisor does not pass on the PMU");
    }

    /// The real descriptor code, on plain files.
    @Test
    void deviceFilesAreReadWrittenAndMapped() {
        var files = new FakeKernel().file("/registers", "\0".repeat(8191));
        try (Device device = files.openDevice("/registers", true)) {
            device.write(4096, 8, 0xFFEE_DDCC_8877_6655L);
            device.write(4104, 4, -1);
            assertThat(List.of(device.read(4100, 4), device.read(4104, 8))).containsExactly(0xFFEE_DDCCL, 0xFFFF_FFFFL);
            assertThatThrownBy(() -> device.read(8190, 4)).hasMessageContaining("short");
        }
        try (Device mapped = files.mapDevice("/registers", 4096, 4096)) {
            assertThat(mapped.read(4, 4)).isEqualTo(0xFFEE_DDCCL);
        }
    }
}

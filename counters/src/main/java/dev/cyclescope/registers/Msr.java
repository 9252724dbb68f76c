package dev.cyclescope.registers;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.registers.Bus;
import dev.cyclescope.internal.registers.Counting;
import dev.cyclescope.internal.registers.Host;
import dev.cyclescope.internal.registers.Inspection;
import dev.cyclescope.internal.registers.ManualWrite;
import dev.cyclescope.internal.registers.MsrNames;
import dev.cyclescope.internal.registers.Recovery;
import dev.cyclescope.internal.registers.Setup;
import java.util.List;

/// Reads, decodes and programs the model-specific registers of x86 processors. It needs root and the `msr` module.
///
/// ```java
/// long selector = Msr.here().read("0", "PERFEVTSEL0").getFirst().value();
///
/// Changes plan = Msr.of(CpuId.parse("GenuineIntel-6-3C-3")).program("0", "UOPS_DISPATCHED_PORT.PORT_0");
/// ```
///
/// CPUs are given as a list such as `0-3,8`, or empty for all. A register is a name or an address such as `0x186`.
/// Old values go to a journal before any write, and a call that fails has put them back.
public final class Msr {
    /// Who may run RDPMC.
    public enum Rdpmc {
        NOBODY,
        /// A process while it has a perf event mapped, which is the kernel's default.
        WITH_MAPPED_EVENT,
        EVERYBODY,
        UNKNOWN
    }

    private final Host host;

    Msr(Host host) {
        this.host = host;
    }

    public static Msr here() {
        Kernel kernel = Kernel.real();
        return new Msr(Host.of(kernel, Processor.of(kernel)));
    }

    /// Any processor, with every register taken to be 0. It only makes dry runs.
    public static Msr of(CpuId cpu) {
        return of(cpu, "");
    }

    /// @param coreType for a hybrid processor, `core` or `atom`: what every CPU is taken to be
    public static Msr of(CpuId cpu, String coreType) {
        return new Msr(Host.described(cpu, coreType));
    }

    /// Makes [#write], [#program] and [#restore] tell their writes, and make none.
    public Msr dryRun() {
        return new Msr(host.dry());
    }

    public List<RegisterValue> read(String cpus, String register) {
        var names = new MsrNames(host);
        long address = names.address(register);
        try (Bus bus = host.machine().bus()) {
            return host.machine().cpus(cpus).stream()
                    .mapToObj(cpu -> new Register.OfCpu(cpu, address))
                    .map(msr -> names.decode(msr, bus.read(msr), 0))
                    .toList();
        }
    }

    public List<PmuState> show(String cpus) {
        try (Bus bus = host.machine().bus()) {
            var inspection = new Inspection(host, bus);
            return host.machine().cpus(cpus).stream()
                    .mapToObj(inspection::state)
                    .toList();
        }
    }

    /// The value stays until [#restore].
    ///
    /// @throws dev.cyclescope.CyclescopeException if it would disturb a counter that perf or the NMI watchdog holds
    public Changes write(String cpus, String register, long value) {
        return ManualWrite.make(host, host.machine().cpus(cpus), register, value);
    }

    /// Sets counters going from 0, for the caller's own RDPMC, and leaves them so until [#restore].
    public Changes program(String cpus, String... events) {
        return new Setup(host, cpus, Setup.resolve(host, List.of(events))).leaveRunning();
    }

    /// Counts until the result is closed.
    public DirectCounters count(String cpus, String... events) {
        if (host.dryRun()) {
            throw new IllegalStateException("a dry run counts nothing; program() tells the writes");
        }
        return new DirectCounters(new Counting(new Setup(host, cpus, Setup.resolve(host, List.of(events)))));
    }

    /// Undoes [#write], [#program] and every run that was killed, the latest first.
    public Changes restore() {
        return Recovery.restore(host);
    }

    /// A sentence for each earlier run whose changes [#restore] would undo.
    public List<String> leftovers() {
        return Recovery.leftovers(host);
    }

    public Rdpmc rdpmc() {
        String setting = host.machine().kernel().stream()
                .flatMap(kernel -> Pmu.cores(kernel).stream())
                .flatMap(pmu -> pmu.text("rdpmc").stream())
                .findFirst()
                .orElse("");
        return switch (setting) {
            case "0" -> Rdpmc.NOBODY;
            case "1" -> Rdpmc.WITH_MAPPED_EVENT;
            case "2" -> Rdpmc.EVERYBODY;
            default -> Rdpmc.UNKNOWN;
        };
    }
}

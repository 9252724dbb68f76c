package dev.cyclescope.internal.registers;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.cpu.Cpuid;
import dev.cyclescope.internal.cpu.Topology;
import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.DeviceRefusals;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.Register;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// The machine behind a [Kernel].
final class RealMachine implements Machine {
    private static final long PERF_CAPABILITIES = 0x345;
    private static final long FULL_WIDTH_WRITES = 1 << 13;

    private final Kernel kernel;
    private final CpuId id;
    private final Topology topology;
    private final Map<String, BitSet> coreTypes = new HashMap<>();
    private final Map<String, CorePmu> pmus = new HashMap<>();

    RealMachine(Kernel kernel, CpuId id) {
        this.kernel = kernel;
        this.id = id;
        this.topology = new Topology(kernel);
        Pmu.cores(kernel).forEach(pmu -> pmu.cpus().ifPresent(cpus -> coreTypes.put(pmu.name(), cpus)));
    }

    @Override
    public CpuId id() {
        return id;
    }

    @Override
    public Optional<Kernel> kernel() {
        return Optional.of(kernel);
    }

    @Override
    public BitSet cpus(String list) {
        return topology.choose(list);
    }

    @Override
    public synchronized int socket(int cpu) {
        return topology.socket(cpu);
    }

    @Override
    public String coreType(int cpu) {
        return coreTypes.entrySet().stream()
                .filter(type -> type.getValue().get(cpu))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("cpu");
    }

    @Override
    public synchronized BitSet core(int cpu) {
        return (BitSet) topology.siblings(cpu).clone();
    }

    @Override
    public BitSet module(int cpu) {
        BitSet cpus = core(cpu);
        kernel.text("/sys/devices/system/cpu/cpu" + cpu + "/cache/index2/shared_cpu_list")
                .map(CpuList::parse)
                .ifPresent(cpus::or);
        return cpus;
    }

    @Override
    public boolean isGuest() {
        return new CpuInfo(kernel).has("hypervisor");
    }

    @Override
    public synchronized CorePmu pmu(int cpu) {
        return pmus.computeIfAbsent(coreType(cpu), type -> {
            // This process's cpuset may lack the very CPU, and any of its type gives the same answer.
            int asked = coreTypes.containsKey(type) ? allowedOf(coreTypes.get(type), cpu) : Kernel.ANY_CPU;
            // AMD's CPUID cannot say that there are no counters.
            Optional<CorePmu> found = isGuest() && Pmu.cores(kernel).isEmpty()
                    ? Optional.empty()
                    : CorePmu.ask(
                            id, (leaf, subleaf) -> Cpuid.query(kernel, asked, leaf, subleaf), () -> fullWidth(cpu));
            return found.orElseThrow(() -> RefusedException.cannot(
                    "use the counters' registers",
                    isGuest()
                            ? DeviceRefusals.ofHypervisor("the PMU")
                            : new Refusal(
                                    Refusal.Kind.NO_PMU,
                                    "CPUID reports no counters with a global control",
                                    "use a later processor")));
        });
    }

    private static int allowedOf(BitSet cpus, int otherwise) {
        return Affinity.current().stream().filter(cpus::get).findFirst().orElse(otherwise);
    }

    private boolean fullWidth(int cpu) {
        try (var bus = new DryBus(bus())) {
            return (bus.read(new Register.OfCpu(cpu, PERF_CAPABILITIES)) & FULL_WIDTH_WRITES) != 0;
        }
    }

    @Override
    public Bus bus() {
        return new DeviceBus(kernel);
    }

    @Override
    public List<String> notes() {
        return List.of();
    }
}

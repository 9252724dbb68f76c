package dev.cyclescope.internal.doctor;

import dev.cyclescope.doctor.Machine;
import dev.cyclescope.internal.cpu.Cpuid;
import dev.cyclescope.internal.cpu.Topology;
import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Optional;

/// Describes the machine behind a [Kernel].
public final class Machines {
    private Machines() {}

    public static Machine describe(Kernel kernel) {
        var info = new CpuInfo(kernel);
        var topology = new Topology(kernel);
        BitSet online = topology.online();
        var coreTypes = new LinkedHashMap<String, String>();
        Pmu.cores(kernel)
                .forEach(pmu ->
                        coreTypes.put(pmu.name(), CpuList.format(pmu.cpus().orElse(online))));
        return new Machine(
                info.name(),
                info.id(),
                (int) online.stream().map(topology::socket).distinct().count(),
                (int) online.stream().map(topology::core).distinct().count(),
                online.cardinality(),
                topology.hasSiblings(),
                Collections.unmodifiableMap(coreTypes),
                info.has("hypervisor") ? Optional.of(hypervisor(kernel)) : kernel.text("/sys/hypervisor/type"),
                kernel.text("/proc/sys/kernel/osrelease").orElse("unknown"),
                kernel.number("/proc/sys/kernel/perf_event_paranoid"));
    }

    private static String hypervisor(Kernel kernel) {
        String signature = kernel.arch() == Arch.X86_64 ? Cpuid.hypervisor(kernel) : "";
        return switch (signature) {
            case "KVMKVMKVM", "Linux KVM Hv" -> "KVM";
            case "Microsoft Hv" -> "Hyper-V";
            case "VMwareVMware" -> "VMware";
            case "XenVMMXenVMM" -> "Xen";
            case "TCGTCGTCGTCG" -> "QEMU";
            case "VBoxVBoxVBox" -> "VirtualBox";
            default -> "an unknown hypervisor";
        };
    }
}

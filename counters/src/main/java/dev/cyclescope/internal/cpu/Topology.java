package dev.cyclescope.internal.cpu;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/// Which CPUs are online, and which of them share a core or a socket.
public final class Topology {
    private final Kernel kernel;
    private final BitSet online;
    private final Map<Integer, BitSet> siblings = new HashMap<>();
    private final Map<Integer, Integer> sockets = new HashMap<>();

    public Topology(Kernel kernel) {
        this.kernel = kernel;
        this.online = CpuList.online(kernel);
    }

    public BitSet online() {
        return (BitSet) online.clone();
    }

    /// The CPUs of a list such as `0-3,8`, which must be online; for an empty list, all that are.
    public BitSet choose(String list) {
        BitSet cpus = list.isBlank() ? online() : CpuList.parse(list);
        cpus.stream().filter(cpu -> !online.get(cpu)).findFirst().ifPresent(cpu -> {
            throw new CyclescopeException(
                    "CPU " + cpu + " is offline or does not exist; choose among " + CpuList.format(online));
        });
        return cpus;
    }

    /// The lowest CPU of the same core. The kernel's `core_id` would repeat across sockets and dies.
    public int core(int cpu) {
        return siblings(cpu).nextSetBit(0);
    }

    public int socket(int cpu) {
        return sockets.computeIfAbsent(cpu, _ -> (int)
                Math.max(0, kernel.number(file(cpu, "physical_package_id")).orElse(0)));
    }

    /// Whether any core has more than one CPU online.
    public boolean hasSiblings() {
        return online.stream().anyMatch(cpu -> siblings(cpu).cardinality() > 1);
    }

    /// The CPU and its SMT siblings that are online. The caller must not change it.
    public BitSet siblings(int cpu) {
        return siblings.computeIfAbsent(cpu, _ -> {
            BitSet cpus =
                    CpuList.parse(kernel.text(file(cpu, "thread_siblings_list")).orElse(""));
            cpus.and(online);
            cpus.set(cpu);
            return cpus;
        });
    }

    private static String file(int cpu, String name) {
        return "/sys/devices/system/cpu/cpu" + cpu + "/topology/" + name;
    }
}

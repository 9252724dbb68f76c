package dev.cyclescope.sampling;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import java.util.ArrayList;
import java.util.List;

/// The events that sample loads and stores on this processor.
final class MemoryEvents {
    private MemoryEvents() {}

    static List<String> of(Kernel kernel, int loadLatency) {
        var names = new ArrayList<String>();
        for (Pmu pmu : Pmu.cores(kernel)) {
            List<String> aliases = pmu.list("events");
            String loads = pmu.name() + "/mem-loads,ldlat=" + loadLatency + "/";
            // From Golden Cove on, a load tells its data source only behind this helper.
            if (aliases.contains("mem-loads-aux")) {
                names.add("{" + pmu.name() + "/mem-loads-aux/," + loads + "}:P");
            } else if (aliases.contains("mem-loads")) {
                names.add(loads + "P");
            }
            if (aliases.contains("mem-stores")) {
                names.add(pmu.name() + "/mem-stores/P");
            }
        }
        if (names.isEmpty() && Pmu.named(kernel, "ibs_op").isEmpty()) {
            throw new CyclescopeException(
                    "cannot sample loads and stores: this machine offers neither Intel's PEBS nor AMD's IBS;"
                            + " data addresses still come with -d -e page-faults, or -d -e mem:ADDRESS:rw");
        }
        return names.isEmpty() ? List.of("ibs_op//") : names;
    }
}

package dev.cyclescope.sampling;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Whether the kernel lets PEBS records collect in the processor's buffer, by the rules of `intel_pmu_hw_config`.
final class Pebs {
    private static final long NEVER_BATCHED =
            SampleLayout.READ | SampleLayout.RAW | SampleLayout.STACK_USER | SampleLayout.AUX;
    /// Those with PEBS records that hold no time stamp: up to Broadwell, Airmont and Knights Mill.
    private static final Set<Integer> MODELS_WITHOUT_TIME = Set.of(
            0x0F, 0x16, 0x17, 0x1D, 0x1A, 0x1E, 0x1F, 0x2E, 0x25, 0x2C, 0x2F, 0x2A, 0x2D, 0x3A, 0x3E, 0x3C, 0x3F, 0x45,
            0x46, 0x3D, 0x47, 0x4F, 0x56, 0x1C, 0x26, 0x27, 0x35, 0x36, 0x37, 0x4A, 0x4D, 0x5A, 0x4C, 0x75, 0x57, 0x85);
    /// The later ones whose records still have a fixed form, without branches: the Skylake family and Goldmont.
    private static final Set<Integer> MODELS_WITH_FIXED_RECORDS =
            Set.of(0x4E, 0x5E, 0x55, 0x8E, 0x9E, 0xA5, 0xA6, 0x5C, 0x5F, 0x7A);

    private Pebs() {}

    static List<SampledEvent> describe(Kernel kernel, Plan plan) {
        boolean anyPrecise = plan.items.stream().anyMatch(item -> item.core && item.attr.preciseIp() > 0);
        Optional<CpuId> intel = anyPrecise ? new CpuInfo(kernel).id().filter(CpuId::isIntel) : Optional.empty();
        var events = new ArrayList<SampledEvent>();
        for (Plan.Item item : plan.items) {
            boolean pebs = intel.isPresent() && isPrecise(item);
            List<String> obstacles = pebs ? obstacles(item.attr, intel.get()) : List.of();
            if (pebs && obstacles.isEmpty()) {
                obstacles = plan.items.stream()
                        .filter(other -> isPrecise(other)
                                && other.cpus.intersects(item.cpus)
                                && !obstacles(other.attr, intel.get()).isEmpty())
                        .map(other -> "sharing the buffer with " + other.name)
                        .toList();
            }
            long rate = item.attr.get(EventAttr.Field.SAMPLE_PERIOD);
            boolean byFrequency = item.attr.has(EventAttr.Flag.FREQ);
            if (!item.name.equals("dummy")) {
                events.add(new SampledEvent(
                        item.name,
                        byFrequency ? rate : 0,
                        byFrequency ? 0 : rate,
                        item.core ? item.attr.preciseIp() : 0,
                        pebs,
                        obstacles));
            }
        }
        return events;
    }

    private static boolean isPrecise(Plan.Item item) {
        return item.core && item.attr.preciseIp() > 0;
    }

    private static List<String> obstacles(EventAttr attr, CpuId cpu) {
        long fields = attr.get(EventAttr.Field.SAMPLE_TYPE);
        boolean timeless = cpu.family() == 6 && MODELS_WITHOUT_TIME.contains(cpu.model());
        boolean adaptive = !timeless && !(cpu.family() == 6 && MODELS_WITH_FIXED_RECORDS.contains(cpu.model()));
        var obstacles = new LinkedHashMap<String, Boolean>();
        obstacles.put("a frequency (give a period with -c)", attr.has(EventAttr.Flag.FREQ));
        obstacles.put("call chains", (fields & SampleLayout.CALLCHAIN) != 0);
        obstacles.put("branch stacks before Ice Lake", (fields & SampleLayout.BRANCH_STACK) != 0 && !adaptive);
        obstacles.put("time stamps before Skylake", timeless);
        obstacles.put("the monotonic clock", attr.has(EventAttr.Flag.USE_CLOCKID));
        obstacles.put("reading the group", (fields & NEVER_BATCHED) != 0);
        return obstacles.keySet().stream().filter(obstacles::get).toList();
    }
}

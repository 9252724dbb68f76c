package dev.cyclescope.internal.doctor;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.doctor.Finding;
import dev.cyclescope.doctor.Mechanism;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.cpu.InterruptMarks;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Device;
import dev.cyclescope.internal.linux.DeviceRefusals;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.Ring;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.registers.Recovery;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/// Tries each mechanism. Those of the cores' PMUs are in [CoreTrials].
public final class Trials {
    private static final int ALL_THREADS = -1;
    private static final long RING_BYTES = 512 << 10;
    private static final long PT_WITH_BRANCHES = 0x2001;
    private static final long PT_WITH_PTWRITE = 0x1001;
    private static final long TSC_MSR = 0x10;

    private final Kernel kernel;
    private final CpuInfo info;
    private final CoreTrials cores;

    public Trials(Kernel kernel) {
        this.kernel = kernel;
        this.info = new CpuInfo(kernel);
        this.cores = new CoreTrials(kernel, info);
    }

    public Finding tryOut(Mechanism mechanism) {
        try {
            Trial trial = attempt(mechanism);
            return new Finding(mechanism, true, trial.detail(), trial.limit().map(Trials::obstacle));
        } catch (RefusedException refused) {
            return new Finding(mechanism, false, "", Optional.of(obstacle(refused.refusal())));
        }
    }

    private static Finding.Obstacle obstacle(Refusal refusal) {
        return new Finding.Obstacle(refusal.kind().name().toLowerCase(Locale.ROOT), refusal.cause(), refusal.fix());
    }

    private Trial attempt(Mechanism mechanism) {
        return switch (mechanism) {
            case SOFTWARE_EVENTS -> opens("page-faults:u");
            case KERNEL_MODE -> opens("page-faults:k");
            case WHOLE_CPUS -> onCpu(dummy(), firstCpu(), "");
            case COUNTERS -> cores.counters();
            case USER_READS -> cores.userReads();
            case SAMPLE_BUFFERS -> rings();
            case PEBS -> cores.preciseSamples();
            case LBR -> cores.lastBranches();
            case BTS -> branchTraceStore();
            case PT -> traces("intel_pt", PT_WITH_BRANCHES, "Intel PT");
            case PTWRITE -> ptwrite();
            case UNCORE -> uncore();
            case MSRS -> registers();
            case TRACEPOINTS -> tracepoints();
            case BREAKPOINTS -> opens("mem:0x1000/8:w:u");
            case INTERRUPT_DETECTION -> interrupts();
        };
    }

    private static EventAttr dummy() {
        return new EventAttr(EventAttr.TYPE_SOFTWARE, EventAttr.SW_DUMMY).userOnly(true);
    }

    private int firstCpu() {
        return Math.max(0, CpuList.online(kernel).nextSetBit(0));
    }

    private Trial opens(String name) {
        Event event = new EventResolver(kernel).resolve(name);
        Trial.open(kernel, Attributes.of(event, event.encodings().getFirst(), true))
                .close();
        return Trial.works("");
    }

    private Trial onCpu(EventAttr attr, int cpu, String detail) {
        Trial.open(kernel, attr.set(EventAttr.Flag.DISABLED, true), ALL_THREADS, cpu)
                .close();
        return Trial.works(detail);
    }

    /// A recording maps a ring for each CPU, and all count against one limit.
    private Trial rings() {
        var events = new ArrayList<PerfEvent>();
        try {
            long smallest = RING_BYTES;
            for (int i = Math.max(1, CpuList.online(kernel).cardinality()); i > 0; i--) {
                events.add(Trial.open(kernel, dummy()));
                smallest = Ring.map(events.getLast(), smallest).dataBytes();
            }
            return new Trial(
                    (smallest >> 10) + " KiB for each CPU",
                    smallest < RING_BYTES ? Optional.of(Refusal.ofMap()) : Optional.empty());
        } catch (SystemCallException _) {
            throw Trial.refused(Refusal.ofMap());
        } finally {
            events.forEach(PerfEvent::close);
        }
    }

    private Trial traces(String pmuName, long config, String feature) {
        Pmu pmu = Pmu.named(kernel, pmuName).orElseThrow(() -> cores.lacksIntels(feature));
        Trial.open(kernel, new EventAttr(pmu.type(), config).userOnly(true).set(EventAttr.Flag.DISABLED, true))
                .close();
        return Trial.works("");
    }

    private Trial branchTraceStore() {
        Optional<Pmu> pmu = Pmu.named(kernel, "intel_bts");
        String filtering =
                "the CPU " + (info.has("ds_cpl") ? "filters" : "cannot filter") + " it by privilege level (DS-CPL)";
        if (pmu.isEmpty() && info.has("bts") && info.has("pti")) {
            var everyBranch = new EventAttr(EventAttr.TYPE_HARDWARE, BtsRecords.BRANCH_EVENT)
                    .set(EventAttr.Field.SAMPLE_PERIOD, 1)
                    .set(EventAttr.Flag.DISABLED, true);
            Trial.open(kernel, everyBranch.userOnly(true)).close();
            return new Trial(
                    "as samples, of user mode only; " + filtering,
                    Optional.of(new Refusal(
                            Refusal.Kind.NO_DRIVER,
                            "the kernel withholds the BTS PMU while page-table isolation is on",
                            "use Intel PT, or on a machine that runs only trusted code, boot with pti=off")));
        }
        // Kernel addresses can leak into the trace, so even one of user mode needs the right to see the kernel.
        int type = pmu.orElseThrow(() -> cores.lacksIntels("BTS")).type();
        Trial.open(kernel, new EventAttr(type, 0).set(EventAttr.Flag.DISABLED, true))
                .close();
        return Trial.works(filtering);
    }

    private Trial ptwrite() {
        if (Pmu.named(kernel, "intel_pt")
                .filter(pmu -> !pmu.text("caps/ptwrite").orElse("0").equals("1"))
                .isPresent()) {
            throw Trial.refused(new Refusal(
                    Refusal.Kind.UNSUPPORTED,
                    "this processor's PT has no PTWRITE",
                    "use Alder Lake, Sapphire Rapids, Goldmont Plus or later"));
        }
        return traces("intel_pt", PT_WITH_PTWRITE, "Intel PT");
    }

    private Trial uncore() {
        List<Pmu> boxes = Pmu.all(kernel).stream()
                .filter(pmu -> !pmu.name().startsWith("cstate") && !pmu.name().startsWith("power"))
                .filter(pmu ->
                        pmu.text("cpumask").filter(mask -> !mask.isEmpty()).isPresent())
                .toList();
        if (boxes.isEmpty()) {
            String module = info.id().filter(CpuId::isAmd).isPresent() ? "amd_uncore" : "intel_uncore";
            throw info.has("hypervisor") || info.id().isEmpty()
                    ? cores.lacks("uncore counters")
                    : Trial.refused(new Refusal(
                            Refusal.Kind.NO_DRIVER,
                            "the kernel offers no uncore PMU",
                            "load its driver with: sudo modprobe " + module));
        }
        return Trial.firstOf(
                boxes,
                box -> onCpu(
                        new EventAttr(box.type(), 0), box.cpus().orElseThrow().nextSetBit(0), boxes.size() + " boxes"));
    }

    /// Reads the time-stamp counter, which has no effect.
    private Trial registers() {
        if (kernel.arch() != Arch.X86_64) {
            throw cores.lacks("MSRs");
        }
        String file = "/dev/cpu/" + firstCpu() + "/msr";
        try (Device registers = kernel.openDevice(file, false)) {
            registers.read(TSC_MSR, Long.BYTES);
        } catch (SystemCallException failure) {
            throw Trial.refused(DeviceRefusals.of(kernel, file, false, failure));
        }
        Optional<Refusal> noWrites = DeviceRefusals.ofMsrWrites(kernel);
        Optional<Refusal> leftover = Recovery.leftovers(kernel).isEmpty()
                ? Optional.empty()
                : Optional.of(new Refusal(
                        Refusal.Kind.BUSY,
                        "an earlier run left registers changed",
                        "put them back with: sudo cyclescope msr restore"));
        return new Trial(
                noWrites.isPresent() ? "reads only" : "reads work; writes were not tried", noWrites.or(() -> leftover));
    }

    private Trial tracepoints() {
        try {
            return opens("sched:sched_switch");
        } catch (CyclescopeException failure) {
            Refusal refusal = failure instanceof RefusedException refused
                    ? refused.refusal()
                    : new Refusal(
                            Refusal.Kind.NO_DRIVER,
                            "this kernel has no tracepoints",
                            "use one built with CONFIG_FTRACE");
            // The stricter of the two lockdowns empties tracefs, for root too.
            throw Trial.refused(Refusal.ofLockdown(kernel)
                    .filter(lockdown -> lockdown.cause().contains("confidentiality"))
                    .orElse(refusal));
        }
    }

    private Trial interrupts() {
        if (InterruptMarks.work(kernel)) {
            return Trial.works("by the segment register, with no privilege");
        }
        tracepoints();
        return Trial.works("by tracepoints");
    }
}

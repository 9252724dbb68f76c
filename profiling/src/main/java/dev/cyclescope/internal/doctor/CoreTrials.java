package dev.cyclescope.internal.doctor;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.DeviceRefusals;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.UserPage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Tries the mechanisms of the cores' PMUs.
final class CoreTrials {
    /// More than any core has.
    private static final int MOST_COUNTERS = 33;

    private static final long PATIENCE_NANOS = 50_000_000;
    private static final long PERIOD = 1 << 24;
    private static final long SAMPLE_BRANCH_STACK = 1 << 11;
    private static final long ANY_USER_BRANCH = 1 | 8;
    private static final long ARM64_USER_ACCESS = 1 << 1;

    private final Kernel kernel;
    private final CpuInfo info;

    CoreTrials(Kernel kernel, CpuInfo info) {
        this.kernel = kernel;
        this.info = info;
    }

    /// The attributes of an event in user mode, for each core type.
    private List<EventAttr> attributes(String name) {
        Event event = new EventResolver(kernel).resolve(name + ":u");
        return event.encodings().stream()
                .map(encoding -> Attributes.of(event, encoding, false))
                .toList();
    }

    /// Only the PMU of the core type that this thread is on can run its group.
    Trial counters() {
        List<EventAttr> types = attributes("instructions");
        int most = 0;
        for (long start = System.nanoTime(); most == 0 && System.nanoTime() - start < PATIENCE_NANOS; ) {
            most = types.stream().mapToInt(this::largestGroup).max().orElseThrow();
        }
        Refusal crowded = Refusal.ofUnscheduled(kernel, most + 1);
        if (most == 0) {
            throw Trial.refused(crowded);
        }
        return new Trial(
                most + " at once",
                Optional.of(crowded)
                        .filter(it -> it.kind() == Refusal.Kind.NMI_WATCHDOG)
                        .map(it -> new Refusal(
                                it.kind(),
                                "the NMI watchdog holds a counter",
                                "free it with: sudo sysctl kernel.nmi_watchdog=0")));
    }

    private int largestGroup(EventAttr attr) {
        attr.set(EventAttr.Field.READ_FORMAT, EventAttr.READ_GROUP_WITH_TIMES);
        int size = 0;
        while (size < MOST_COUNTERS && runs(attr, size + 1)) {
            size++;
        }
        return size;
    }

    /// A group is checked against an empty PMU when it opens, so it takes a run to see that it fits.
    private boolean runs(EventAttr attr, int size) {
        var group = new ArrayList<>(List.of(Trial.open(kernel, attr.set(EventAttr.Flag.DISABLED, true))));
        try (var arena = Arena.ofConfined()) {
            while (group.size() < size) {
                group.add(PerfEvent.onThisThread(kernel, attr.set(EventAttr.Flag.DISABLED, false), group.getFirst()));
            }
            MemorySegment reading = arena.allocate(JAVA_LONG, 3L + size);
            group.getFirst().enable();
            group.getFirst().read(reading.address(), reading.byteSize());
            return reading.getAtIndex(JAVA_LONG, 2) > 0;
        } catch (SystemCallException _) {
            return false;
        } finally {
            group.reversed().forEach(PerfEvent::close);
        }
    }

    Trial userReads() {
        boolean arm = kernel.arch() == Arch.ARM64;
        EventAttr attr =
                attributes("instructions").getFirst().set(EventAttr.Field.CONFIG1, arm ? ARM64_USER_ACCESS : 0);
        try (PerfEvent event = Trial.open(kernel, attr)) {
            long page = event.map(Libc.pageBytes());
            if ((Memory.getLong(page + UserPage.CAPABILITIES) & UserPage.CAP_USER_RDPMC) == 0
                    || (arm
                            && kernel.number("/proc/sys/kernel/perf_user_access")
                                            .orElse(0)
                                    == 0)) {
                throw Trial.refused(Refusal.ofUserReads(kernel));
            }
            return Trial.works(arm ? "MRS" : "RDPMC");
        } catch (SystemCallException _) {
            throw Trial.refused(Refusal.ofMap());
        }
    }

    Trial preciseSamples() {
        Optional<Pmu> ibs = Pmu.named(kernel, "ibs_op");
        if (ibs.isPresent()) {
            // IBS cannot leave the kernel out.
            return samples(new EventAttr(ibs.get().type(), 0), "IBS", "IBS");
        }
        EventAttr attr = attributes("instructions").getFirst();
        // Other architectures take the request and ignore it.
        if (kernel.arch() != Arch.X86_64) {
            throw lacks("PEBS");
        }
        return Trial.firstOf(
                List.of(3, 2, 1),
                level -> samples(attr.preciseIp(level), "precise sampling", "up to :" + "p".repeat(level)));
    }

    Trial lastBranches() {
        EventAttr attr = attributes("cycles")
                .getFirst()
                .set(EventAttr.Field.SAMPLE_TYPE, SAMPLE_BRANCH_STACK)
                .set(EventAttr.Field.BRANCH_SAMPLE_TYPE, ANY_USER_BRANCH);
        Optional<String> depth = Pmu.cores(kernel).stream().findFirst().flatMap(pmu -> pmu.text("caps/branches"));
        return samples(
                attr,
                "branch records",
                depth.map(entries -> entries + " entries").orElse(""));
    }

    private Trial samples(EventAttr attr, String feature, String detail) {
        try {
            Trial.open(kernel, attr.set(EventAttr.Field.SAMPLE_PERIOD, PERIOD).set(EventAttr.Flag.DISABLED, true))
                    .close();
            return Trial.works(detail);
        } catch (RefusedException refused) {
            throw refused.refusal().kind() == Refusal.Kind.UNSUPPORTED ? lacks(feature) : refused;
        }
    }

    /// For a feature that the kernel does not offer.
    RefusedException lacks(String feature) {
        if (!info.has("hypervisor")) {
            return Trial.refused(new Refusal(
                    Refusal.Kind.UNSUPPORTED, "this processor or kernel has no " + feature, "use a machine that has"));
        }
        return Trial.refused(Pmu.cores(kernel).isEmpty() ? Refusal.ofNoPmu() : DeviceRefusals.ofHypervisor(feature));
    }

    RefusedException lacksIntels(String feature) {
        return info.id().filter(CpuId::isIntel).isPresent()
                ? lacks(feature)
                : Trial.refused(new Refusal(
                        Refusal.Kind.UNSUPPORTED, "this is not an Intel processor", "use one that is, on bare metal"));
    }
}

package dev.cyclescope.internal.events;

import dev.cyclescope.events.Event;
import dev.cyclescope.events.Modifiers;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import java.util.BitSet;

/// The `perf_event_attr` that counts an [Event] on one of its PMUs.
public final class Attributes {
    private static final long SW_CGROUP_SWITCHES = 11;

    private Attributes() {}

    /// The attribute for an event without modifiers counts both modes unless `kernelPermitted` is false.
    ///
    /// `:p` to `:ppp` set `precise_ip`. `:P`, `:S` and the sampling terms are left to whoever samples, and `:D` and
    /// `:e` must be cleared on all but the leader of a group.
    public static EventAttr of(Event event, Event.Encoding encoding, boolean kernelPermitted) {
        Modifiers modifiers = event.modifiers();
        boolean guest = modifiers.has(Modifiers.Flag.GUEST);
        boolean host = modifiers.has(Modifiers.Flag.HOST);
        var attr = new EventAttr(encoding.type(), encoding.config())
                .set(EventAttr.Field.CONFIG1, encoding.config1())
                .set(EventAttr.Field.CONFIG2, encoding.config2())
                .breakpointType(encoding.breakpointType())
                .preciseIp(modifiers.precise())
                .set(EventAttr.Flag.EXCLUDE_HOST, guest && !host)
                .set(EventAttr.Flag.EXCLUDE_GUEST, host && !guest)
                .set(EventAttr.Flag.EXCLUDE_IDLE, modifiers.has(Modifiers.Flag.NOT_IDLE))
                .set(EventAttr.Flag.PINNED, modifiers.has(Modifiers.Flag.PINNED))
                .set(EventAttr.Flag.EXCLUSIVE, modifiers.has(Modifiers.Flag.EXCLUSIVE));
        boolean hypervisor = modifiers.has(Modifiers.Flag.HYPERVISOR);
        if (event.mode() == Event.Mode.PERMITTED && !hypervisor) {
            return attr.userOnly(!kernelPermitted && hasUserPart(event, encoding));
        }
        boolean both = event.mode() == Event.Mode.USER_AND_KERNEL;
        return attr.set(EventAttr.Flag.EXCLUDE_USER, !both && event.mode() != Event.Mode.USER)
                .set(EventAttr.Flag.EXCLUDE_KERNEL, !both && event.mode() != Event.Mode.KERNEL)
                .set(EventAttr.Flag.EXCLUDE_HV, !hypervisor);
    }

    /// With the kernel left out, most tracepoints would count a false 0, and PMUs that know no modes would refuse
    /// for a reason that misleads. Asking for the kernel gets them the true refusal.
    private static boolean hasUserPart(Event event, Event.Encoding encoding) {
        return encoding.type() == EventAttr.TYPE_TRACEPOINT
                ? event.name().startsWith("syscalls:")
                : event.scope() != Event.Scope.PACKAGE && !encoding.pmu().equals("msr");
    }

    /// Whether it counts the scheduler's doings, which are all in the kernel: with that left out, the count is
    /// always 0.
    public static boolean isSchedulers(Event.Encoding encoding) {
        long config = encoding.config();
        return encoding.type() == EventAttr.TYPE_SOFTWARE
                && (config == EventAttr.SW_CONTEXT_SWITCHES
                        || config == EventAttr.SW_CPU_MIGRATIONS
                        || config == SW_CGROUP_SWITCHES);
    }

    /// The online CPUs on which an encoding can be opened: those of its core type, or one for each uncore box.
    public static BitSet cpus(Kernel kernel, Event.Encoding encoding) {
        BitSet cpus = CpuList.online(kernel);
        Pmu.named(kernel, encoding.pmu()).flatMap(Pmu::cpus).ifPresent(cpus::and);
        return cpus;
    }

    /// Whether this thread may count in kernel mode, found by trying.
    public static boolean kernelPermitted(Kernel kernel) {
        try {
            PerfEvent.onThisThread(kernel, new EventAttr(EventAttr.TYPE_SOFTWARE, EventAttr.SW_DUMMY), null)
                    .close();
            return true;
        } catch (SystemCallException _) {
            return false;
        }
    }
}

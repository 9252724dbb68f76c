package dev.cyclescope.internal.linux;

import dev.cyclescope.internal.records.EventAttr;
import java.util.OptionalLong;

/// Why the kernel would not open or map an event, and what would change that.
public record Refusal(Kind kind, String cause, String fix) {
    public enum Kind {
        NO_PMU,
        UNSUPPORTED,
        PARANOID,
        SECCOMP,
        POLICY,
        NO_PERF_EVENTS,
        TOO_MANY_EVENTS,
        NMI_WATCHDOG,
        BUSY,
        LOCKED_MEMORY,
        OPEN_FILES,
        TRACEFS,
        OTHER
    }

    private static final int CAP_SYS_ADMIN = 21;
    private static final int CAP_PERFMON = 38;

    /// Explains a failed `perf_event_open` of an event on its own.
    public static Refusal ofOpen(Kernel kernel, EventAttr attr, SystemCallException failure) {
        return switch (failure.errno()) {
            case Errno.EACCES, Errno.EPERM, Errno.ENOSYS -> forbidden(kernel, attr, failure);
            case Errno.ENOENT, Errno.ENODEV, Errno.EOPNOTSUPP, Errno.EINVAL -> unsupported(kernel, attr, failure);
            case Errno.EBUSY ->
                new Refusal(Kind.BUSY, "another program holds the PMU for itself", "stop the other profiler");
            case Errno.EMFILE ->
                new Refusal(Kind.OPEN_FILES, "this process has too many open files", "raise ulimit -n");
            default -> new Refusal(Kind.OTHER, "the kernel answered " + failure.getMessage(), "dmesg may say more");
        };
    }

    public static Refusal ofMap() {
        return new Refusal(
                Kind.LOCKED_MEMORY,
                "this user's locked memory for perf events is used up",
                "raise ulimit -l or kernel.perf_event_mlock_kb");
    }

    public static Refusal ofTracefs() {
        return new Refusal(
                Kind.TRACEFS,
                "this user cannot read the tracepoints in /sys/kernel/tracing",
                "run as root, or let a group read them with: sudo mount -o remount,gid=$(id -g),mode=750 /sys/kernel/tracing");
    }

    /// Explains a group whose events open one by one but do not get on the hardware together.
    public static Refusal ofUnscheduled(Kernel kernel, int events) {
        String group = events == 1 ? "the event" : "the group of " + events + " events";
        if (kernel.number("/proc/sys/kernel/nmi_watchdog").orElse(0) != 0) {
            return new Refusal(
                    Kind.NMI_WATCHDOG,
                    group + " does not fit in the free hardware counters, and the NMI watchdog holds one",
                    "count fewer events, or free that counter with: sudo sysctl kernel.nmi_watchdog=0");
        }
        return new Refusal(
                Kind.TOO_MANY_EVENTS,
                group + " does not fit in the free hardware counters",
                "count fewer events at once, or stop other profilers");
    }

    private static Refusal unsupported(Kernel kernel, EventAttr attr, SystemCallException failure) {
        int type = attr.type();
        if ((type == EventAttr.TYPE_HARDWARE || type == EventAttr.TYPE_HW_CACHE || type == EventAttr.TYPE_RAW)
                && Pmu.cores(kernel).isEmpty()) {
            return new Refusal(
                    Kind.NO_PMU,
                    "this machine has no PMU, as is usual in a virtual machine",
                    "use software events such as task-clock and page-faults, or a machine with hardware counters");
        }
        return new Refusal(
                Kind.UNSUPPORTED,
                "this processor or kernel does not offer it (" + failure.getMessage() + ")",
                "choose another event");
    }

    private static Refusal forbidden(Kernel kernel, EventAttr attr, SystemCallException failure) {
        OptionalLong level = kernel.number("/proc/sys/kernel/perf_event_paranoid");
        boolean filtered = status(kernel, "Seccomp").equals("2");
        // A paranoid level always answers EACCES; container runtimes filter with EPERM or ENOSYS.
        if (filtered && failure.errno() != Errno.EACCES) {
            return seccomp();
        }
        if (failure.errno() == Errno.ENOSYS) {
            return new Refusal(
                    Kind.NO_PERF_EVENTS, "this kernel has no perf_event_open", "use one built with CONFIG_PERF_EVENTS");
        }
        int needed = attr.has(EventAttr.Flag.EXCLUDE_KERNEL) ? 2 : 1;
        if (level.orElse(needed) > needed && !privileged(kernel)) {
            boolean userModeWorks = level.getAsLong() == 2;
            return new Refusal(
                    Kind.PARANOID,
                    "kernel.perf_event_paranoid is " + level.getAsLong() + ", which forbids "
                            + (userModeWorks ? "counting in the kernel" : "all events") + " to ordinary users",
                    "run as root, or allow it with: sudo sysctl kernel.perf_event_paranoid=" + needed);
        }
        return filtered
                ? seccomp()
                : new Refusal(
                        Kind.POLICY,
                        "a security policy forbids it (" + failure.getMessage() + ")",
                        "check SELinux, AppArmor and kernel lockdown");
    }

    private static Refusal seccomp() {
        return new Refusal(
                Kind.SECCOMP,
                "a seccomp filter forbids perf_event_open, as Docker's does by default",
                "start the container with --cap-add PERFMON");
    }

    private static boolean privileged(Kernel kernel) {
        long capabilities = Long.parseUnsignedLong(status(kernel, "CapEff"), 16);
        return (capabilities & (1L << CAP_SYS_ADMIN | 1L << CAP_PERFMON)) != 0;
    }

    private static String status(Kernel kernel, String key) {
        return kernel.text("/proc/thread-self/status")
                .orElse("")
                .lines()
                .filter(line -> line.startsWith(key + ":"))
                .map(line -> line.substring(key.length() + 1).strip())
                .findFirst()
                .orElse("0");
    }

    /// The cause and the fix, as one clause to follow a colon.
    public String text() {
        return cause + "; " + fix;
    }
}

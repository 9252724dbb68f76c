package dev.cyclescope.internal.linux;

import dev.cyclescope.internal.records.EventAttr;
import java.util.Optional;

/// Why the kernel would not open or map an event, and what would change that.
public record Refusal(Kind kind, String cause, String fix) {
    public enum Kind {
        NO_PMU,
        UNSUPPORTED,
        PARANOID,
        SECCOMP,
        LOCKDOWN,
        NOT_YOURS,
        ENDED,
        POLICY,
        NO_PERF_EVENTS,
        TOO_MANY_EVENTS,
        NMI_WATCHDOG,
        BUSY,
        LOCKED_MEMORY,
        OPEN_FILES,
        TRACEFS,
        USER_READS_OFF,
        NO_DRIVER,
        NEEDS_ROOT,
        OTHER
    }

    private static final int ALL_THREADS = -1;
    private static final long ANY_THREAD = 1 << 21;
    private static final int CAP_SYS_ADMIN = 21;
    private static final int CAP_PERFMON = 38;

    /// Explains a failed `perf_event_open` of an event on its own, for the calling thread.
    public static Refusal ofOpen(Kernel kernel, EventAttr attr, SystemCallException failure) {
        return ofOpen(kernel, attr, Kernel.THIS_THREAD, failure);
    }

    /// @param pid as it was given to the kernel: -1 for an event on a CPU
    public static Refusal ofOpen(Kernel kernel, EventAttr attr, int pid, SystemCallException failure) {
        // No privilege would help, so this comes before whatever the kernel happened to check first.
        int type = attr.type();
        if ((type == EventAttr.TYPE_HARDWARE || type == EventAttr.TYPE_HW_CACHE || type == EventAttr.TYPE_RAW)
                && Pmu.cores(kernel).isEmpty()
                && (failure.errno() == Errno.ENOENT || !Pmu.all(kernel).isEmpty())) {
            return ofNoPmu();
        }
        return switch (failure.errno()) {
            case Errno.EACCES, Errno.EPERM, Errno.ENOSYS -> forbidden(kernel, attr, pid, failure);
            case Errno.ENOENT, Errno.ENODEV, Errno.EOPNOTSUPP, Errno.EINVAL -> unsupported(attr, failure);
            case Errno.ESRCH -> ofEnded();
            case Errno.ENOSPC ->
                new Refusal(
                        Kind.TOO_MANY_EVENTS,
                        "every debug register is taken",
                        "use fewer breakpoints; x86 has room for four");
            case Errno.EBUSY ->
                new Refusal(Kind.BUSY, "another program holds the PMU for itself", "stop the other profiler");
            case Errno.EMFILE ->
                new Refusal(Kind.OPEN_FILES, "this process has too many open files", "raise ulimit -n");
            default -> new Refusal(Kind.OTHER, "the kernel answered " + failure.getMessage(), "dmesg may say more");
        };
    }

    public static Refusal ofNoPmu() {
        return new Refusal(
                Kind.NO_PMU,
                "this machine has no PMU, as is usual in a virtual machine",
                "use software events such as task-clock and page-faults, or a machine with hardware counters");
    }

    public static Refusal ofEnded() {
        return new Refusal(Kind.ENDED, "the process has ended", "name one that is running");
    }

    /// Explains a mapped counter that user space may not read.
    public static Refusal ofUserReads(Kernel kernel) {
        return kernel.arch() == Arch.X86_64
                ? new Refusal(
                        Kind.USER_READS_OFF,
                        "the kernel does not allow RDPMC (rdpmc is 0)",
                        "allow it with: echo 1 | sudo tee /sys/devices/cpu*/rdpmc")
                : new Refusal(
                        Kind.USER_READS_OFF,
                        "user-space reads are off",
                        "turn them on with: sudo sysctl kernel.perf_user_access=1");
    }

    public static Refusal ofMap() {
        return new Refusal(
                Kind.LOCKED_MEMORY,
                "this user's locked memory for perf events is used up",
                "raise ulimit -l, or allow more with: sudo sysctl kernel.perf_event_mlock_kb=65536");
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

    private static Refusal unsupported(EventAttr attr, SystemCallException failure) {
        return new Refusal(
                Kind.UNSUPPORTED,
                "this processor or kernel does not offer it (" + failure.getMessage() + ")",
                attr.type() == EventAttr.TYPE_BREAKPOINT ? "check the address and the length" : "choose another event");
    }

    private static Refusal forbidden(Kernel kernel, EventAttr attr, int pid, SystemCallException failure) {
        boolean filtered = status(kernel, "thread-self", "Seccomp").equals("2");
        // A paranoid level always answers EACCES; container runtimes filter with EPERM or ENOSYS.
        if (failure.errno() == Errno.EPERM && (!filtered || callWorks(kernel))) {
            return ofLockdown(kernel).orElseGet(() -> paranoid(kernel, -1).orElseGet(() -> policy(failure)));
        }
        if (failure.errno() != Errno.EACCES) {
            return filtered
                    ? seccomp()
                    : new Refusal(
                            Kind.NO_PERF_EVENTS,
                            "this kernel has no perf_event_open",
                            "use one built with CONFIG_PERF_EVENTS");
        }
        int needed =
                pid == ALL_THREADS || isAnyThread(kernel, attr) ? 0 : attr.has(EventAttr.Flag.EXCLUDE_KERNEL) ? 2 : 1;
        return foreign(kernel, pid)
                .or(() -> paranoid(kernel, needed))
                .orElseGet(() -> filtered && !callWorks(kernel) ? seccomp() : policy(failure));
    }

    /// A filter cannot see the attribute, so it forbids every event or none.
    private static boolean callWorks(Kernel kernel) {
        try {
            PerfEvent.onThisThread(
                            kernel, new EventAttr(EventAttr.TYPE_SOFTWARE, EventAttr.SW_DUMMY).userOnly(true), null)
                    .close();
            return true;
        } catch (SystemCallException _) {
            return false;
        }
    }

    private static boolean isAnyThread(Kernel kernel, EventAttr attr) {
        return (attr.get(EventAttr.Field.CONFIG) & ANY_THREAD) != 0
                && Pmu.cores(kernel).stream()
                        .anyMatch(pmu -> pmu.type() == attr.type()
                                && pmu.text("format/any").isPresent());
    }

    private static Optional<Refusal> paranoid(Kernel kernel, int needed) {
        long level = kernel.number("/proc/sys/kernel/perf_event_paranoid").orElse(needed);
        // Above 2, which Debian and Ubuntu add, even CAP_PERFMON may not be enough.
        if (level <= needed || has(kernel, CAP_SYS_ADMIN) || (level <= 2 && has(kernel, CAP_PERFMON))) {
            return Optional.empty();
        }
        String what = level > 2
                ? "all events"
                : needed == 1
                        ? "counting in the kernel"
                        : needed == 0 ? "counting for whole CPUs or cores" : "raw trace data";
        return Optional.of(new Refusal(
                Kind.PARANOID,
                "kernel.perf_event_paranoid is " + level + ", which forbids " + what + " to ordinary users",
                "run as root, or allow it with: sudo sysctl kernel.perf_event_paranoid=" + needed));
    }

    private static Optional<Refusal> foreign(Kernel kernel, int pid) {
        boolean foreign = pid > 0
                && !has(kernel, CAP_SYS_ADMIN)
                && !has(kernel, CAP_PERFMON)
                && !status(kernel, Integer.toString(pid), "Uid").equals(status(kernel, "thread-self", "Uid"));
        return foreign
                ? Optional.of(new Refusal(
                        Kind.NOT_YOURS, "process " + pid + " is another user's", "run as that user or as root"))
                : Optional.empty();
    }

    /// Empty unless the kernel is locked down.
    public static Optional<Refusal> ofLockdown(Kernel kernel) {
        return kernel.text("/sys/kernel/security/lockdown")
                .filter(modes -> modes.contains("[") && !modes.contains("[none]"))
                .map(modes -> new Refusal(
                        Kind.LOCKDOWN,
                        "the kernel is locked down (" + modes.substring(modes.indexOf('[') + 1, modes.indexOf(']'))
                                + "), which binds even root",
                        "boot without lockdown= on the kernel's command line, and with Secure Boot off"));
    }

    private static Refusal policy(SystemCallException failure) {
        return new Refusal(
                Kind.POLICY,
                "a security policy forbids it (" + failure.getMessage() + ")",
                "check SELinux and AppArmor");
    }

    private static Refusal seccomp() {
        return new Refusal(
                Kind.SECCOMP,
                "a seccomp filter forbids perf_event_open, as Docker's does by default",
                "start the container with --cap-add PERFMON");
    }

    private static boolean has(Kernel kernel, int capability) {
        return (Long.parseUnsignedLong(status(kernel, "thread-self", "CapEff"), 16) & 1L << capability) != 0;
    }

    private static String status(Kernel kernel, String process, String key) {
        return kernel.text("/proc/" + process + "/status")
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

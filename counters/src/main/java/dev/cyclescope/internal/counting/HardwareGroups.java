package dev.cyclescope.internal.counting;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.cpu.Stamp;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.UserPage;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A thread's hardware events: one group for each core type, of which at most one counts at any time.
final class HardwareGroups implements AutoCloseable {
    /// The kernel rotates multiplexed groups at least every 10 ms, so this much running time gives each a turn.
    private static final long PATIENCE_NANOS = 200_000_000;

    private static final long ARM64_USER_ACCESS = 1 << 1;
    private static final int NONE = -1;

    private final Kernel kernel;
    private final List<Pmu> pmus;
    private final Group[] groups;
    private final int[] slots = new int[Stamp.MOST_COUNTERS];
    private long[] pages = {};
    private long onlyLeaderIndex;
    private @Nullable String whySyscall;

    HardwareGroups(Kernel kernel) {
        this.kernel = kernel;
        this.pmus = Pmu.cores(kernel);
        // Without a PMU there is still a group to try, so that the refusal is the kernel's.
        this.groups = Stream.generate(() -> new Group(kernel))
                .limit(Math.max(1, pmus.size()))
                .toArray(Group[]::new);
    }

    void add(Event event, int position, boolean kernelPermitted) {
        for (Event.Encoding encoding : event.encodings()) {
            EventAttr attr = Attributes.of(event, encoding, kernelPermitted);
            if (kernel.arch() == Arch.ARM64 && !hybrid()) {
                attr.set(EventAttr.Field.CONFIG1, encoding.config1() | ARM64_USER_ACCESS);
            }
            if (kernel.arch() == Arch.X86_64 && isTopdown(encoding)) {
                whySyscall = event.name() + " is a top-down event, whose counter holds fractions and not a count";
            }
            int pmu = pmus.stream().map(Pmu::name).toList().indexOf(encoding.pmu());
            if (position != Group.PLACEHOLDER) {
                slots[position] = groups[0].size();
            }
            groups[Math.max(0, pmu)].add(event.name(), attr, position);
        }
    }

    /// Intel's pseudo-events have event 0, with umask 4 for slots and 0x80 upwards for the metrics.
    private static boolean isTopdown(Event.Encoding encoding) {
        long code = encoding.config() & 0xFFFF;
        return encoding.type() >= EventAttr.TYPE_RAW && (code == 0x400 || (code & 0x80FF) == 0x8000);
    }

    /// Starts counting, and fails unless the events do get on the hardware.
    void start(List<String> names) {
        for (int pmu = 0; pmu < pmus.size(); pmu++) {
            if (groups[pmu].size() == 0) {
                Event cycles = new EventResolver(kernel).resolve(pmus.get(pmu).name() + "/cycles/u");
                add(cycles, Group.PLACEHOLDER, false);
            }
        }
        mapPages();
        Arrays.stream(groups).forEach(Group::enable);
        awaitHardware(names);
        if (whySyscall != null) {
            Arrays.stream(groups).forEach(Group::unmap);
            pages = new long[0];
        } else if (!hybrid()) {
            onlyLeaderIndex = pages[0] + UserPage.INDEX;
        }
    }

    private void mapPages() {
        if (kernel.arch() == Arch.ARM64 && hybrid()) {
            whySyscall = "arm64 cannot read counters from user space while a thread may change core type";
        } else if (kernel.arch() == Arch.ARM64
                && kernel.number("/proc/sys/kernel/perf_user_access").orElse(0) == 0) {
            whySyscall = "user-space reads are off; turn them on with: sudo sysctl kernel.perf_user_access=1";
        } else if (whySyscall == null) {
            try {
                pages = Arrays.stream(groups)
                        .flatMapToLong(group -> Arrays.stream(group.map()))
                        .toArray();
            } catch (SystemCallException _) {
                whySyscall = Refusal.ofMap().text();
            }
        }
    }

    private void awaitHardware(List<String> names) {
        var totals = new Totals(Stamp.MOST_COUNTERS);
        do {
            read(totals);
        } while (totals.runningNanos == 0 && totals.enabledNanos < PATIENCE_NANOS);
        if (totals.runningNanos == 0) {
            throw new RefusedException(String.join(",", names), Refusal.ofUnscheduled(kernel, names.size()));
        }
        for (long page : pages) {
            if ((Memory.getLong(page + UserPage.CAPABILITIES) & UserPage.CAP_USER_RDPMC) == 0) {
                whySyscall =
                        "the kernel does not allow RDPMC; allow it with: echo 1 | sudo tee /sys/devices/cpu*/rdpmc";
            }
        }
    }

    boolean hybrid() {
        return groups.length > 1;
    }

    /// The mapped pages, group after group; none if the events are read with a system call.
    long[] pages() {
        return pages;
    }

    @Nullable
    String whySyscall() {
        return whySyscall;
    }

    void useSyscallBecause(String reason) {
        whySyscall = reason;
    }

    /// Whether a stamp taken now would find a whole group to read.
    boolean readableNow() {
        // A group is on the hardware whole or not at all, so with one core type its leader tells.
        return whySyscall == null
                && (onlyLeaderIndex != 0 ? Memory.getInt(onlyLeaderIndex) != 0 : readableGroup(null) != NONE);
    }

    boolean wasOnlyGroupReadable(Stamp stamp) {
        return onlyLeaderIndex != 0 && Memory.getInt(stamp.page(0) + UserPage.INDEX) != 0;
    }

    /// Where a stamp holds the event at this position in the set, if there is one core type.
    int slotOf(int position) {
        return slots[position];
    }

    boolean wasReadable(Stamp stamp) {
        return whySyscall == null && readableGroup(stamp) != NONE;
    }

    /// The first slot of the group that is on the hardware, by the live pages or by a stamp's copies of them.
    private int readableGroup(@Nullable Stamp stamp) {
        int first = 0;
        for (Group group : groups) {
            boolean whole = true;
            for (int slot = first; slot < first + group.size(); slot++) {
                long page = stamp == null ? pages[slot] : stamp.page(slot);
                whole &= Stamp.readable(Memory.getInt(page + UserPage.INDEX), hybrid());
            }
            if (whole) {
                return first;
            }
            first += group.size();
        }
        return NONE;
    }

    void read(Totals into) {
        into.clear();
        for (Group group : groups) {
            group.readInto(into.counts);
            into.runningNanos += group.runningNanos();
        }
        into.enabledNanos = groups[groups.length - 1].enabledNanos();
    }

    void decode(Stamp stamp, Totals into) {
        into.clear();
        int first = 0;
        for (Group group : groups) {
            for (int member = 0; member < group.size(); member++) {
                if (group.position(member) != Group.PLACEHOLDER) {
                    into.counts[group.position(member)] += stamp.count(first + member);
                }
            }
            into.runningNanos += Memory.getLong(stamp.page(first) + UserPage.TIME_RUNNING);
            first += group.size();
        }
        // Only the page of the group that is counting is sure to be up to date.
        int counting = readableGroup(stamp);
        int slot = Math.max(0, counting);
        long sinceUpdate = stamp.nanosSinceUpdate(slot);
        into.enabledNanos = Memory.getLong(stamp.page(slot) + UserPage.TIME_ENABLED) + sinceUpdate;
        into.runningNanos += counting == NONE ? 0 : sinceUpdate;
        into.timely = stamp.tellsTime(slot);
    }

    @Override
    public void close() {
        Arrays.stream(groups).forEach(Group::close);
    }
}

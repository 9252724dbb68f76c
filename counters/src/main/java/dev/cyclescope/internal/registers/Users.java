package dev.cyclescope.internal.registers;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.registers.PmuState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// Tells who is using a counter, from its control bits and the journals.
final class Users {
    private static final Set<Long> CYCLES = Set.of(0x3CL, 0x76L);

    private final Bus bus;
    private final boolean watchdog;
    private final List<Setting> journalled;

    Users(Host host, Bus bus) {
        Optional<Kernel> kernel = host.machine().kernel();
        this.bus = bus;
        this.watchdog = kernel.filter(
                        it -> it.number("/proc/sys/kernel/nmi_watchdog").orElse(0) != 0)
                .isPresent();
        this.journalled = kernel.map(Recovery::journalled).orElse(List.of());
    }

    /// Those of one CPU's or box's counters that are in use. The watchdog has one, and prefers the fixed counter.
    Map<Counter, PmuState.User> of(List<Counter> counters) {
        var users = new LinkedHashMap<Counter, PmuState.User>();
        boolean watchdogFound = !watchdog;
        for (Counter counter : counters.reversed()) {
            long control = bus.read(counter.control());
            if ((control & counter.enableBits()) == 0) {
                continue;
            }
            if (counter.kernelBits() != 0 && (control & counter.kernelBits()) == counter.kernelBits()) {
                boolean cycles =
                        counter.isFixed() ? counter.name().equals("fixed1") : CYCLES.contains(control & 0xFF00FFFFL);
                users.putFirst(counter, cycles && !watchdogFound ? PmuState.User.NMI_WATCHDOG : PmuState.User.PERF);
                watchdogFound |= cycles;
            } else {
                users.putFirst(counter, isOurs(counter) ? PmuState.User.CYCLESCOPE : PmuState.User.OTHER);
            }
        }
        return users;
    }

    private boolean isOurs(Counter counter) {
        return journalled.stream()
                .anyMatch(saved -> saved.register().equals(counter.control())
                        && (saved.mask() & counter.enableBits()) != 0
                        && (saved.value() & counter.enableBits()) == 0);
    }

    static Refusal refusal(String place, Counter counter, PmuState.User user) {
        String held = counter.name() + " of " + place + " is held by ";
        return switch (user) {
            case NMI_WATCHDOG ->
                new Refusal(
                        Refusal.Kind.NMI_WATCHDOG,
                        held + "the NMI watchdog",
                        "free it with: sudo sysctl kernel.nmi_watchdog=0");
            case PERF -> new Refusal(Refusal.Kind.BUSY, held + "perf", "stop the program that is using perf events");
            case CYCLESCOPE ->
                new Refusal(
                        Refusal.Kind.BUSY, held + "an earlier cyclescope run", "free it with: cyclescope msr restore");
            case OTHER, NONE ->
                new Refusal(
                        Refusal.Kind.BUSY,
                        held + "perf, another program or the firmware",
                        "stop whatever is counting there");
        };
    }
}

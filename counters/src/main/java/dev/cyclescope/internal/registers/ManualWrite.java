package dev.cyclescope.internal.registers;

import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.registers.PmuState;
import dev.cyclescope.registers.Register;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/// Writes a value that a user chose to an MSR, and leaves it there.
public final class ManualWrite {
    private ManualWrite() {}

    public static Changes make(Host host, BitSet cpus, String register, long value) {
        var names = new MsrNames(host);
        long address = names.address(register);
        List<Step> steps = cpus.stream()
                .mapToObj(cpu -> new Step(names.name(address), Setting.whole(new Register.OfCpu(cpu, address), value)))
                .toList();
        // What cannot be read could not be put back.
        try (Bus bus = host.bus()) {
            bus.read(steps.getFirst().setting().register());
        }
        // Siblings share some registers, and no table says which.
        var affected = new BitSet();
        cpus.stream().forEach(cpu -> affected.or(host.machine().core(cpu)));
        try (var change = new Change(host, "msr write", Locks.ofCpus(affected))) {
            var users = new Users(host, change);
            cpus.stream().forEach(cpu -> spareTheKernel(host, change, users, new Register.OfCpu(cpu, address), value));
            List<Changes.Write> writes = change.apply(steps);
            change.keep();
            return new Changes(writes, List.of(), change.notes());
        }
    }

    private static void spareTheKernel(Host host, Bus bus, Users users, Register.OfCpu target, long value) {
        CorePmu pmu;
        try {
            pmu = host.machine().pmu(target.cpu());
        } catch (RefusedException _) {
            return;
        }
        boolean global = pmu.globalControl(target.cpu()).equals(Optional.of(target));
        long changed = bus.read(target) ^ value;
        users.of(pmu.counters(target.cpu())).forEach((counter, user) -> {
            boolean legacyCount = pmu.intel()
                    && !counter.isFixed()
                    && target.address() == 0xC1 + counter.rdpmcSelector().orElseThrow();
            boolean disturbs = counter.count().equals(target)
                    || legacyCount
                    || (counter.control().equals(target) && (changed & counter.controlMask()) != 0)
                    || (global && (changed & counter.globalBit()) != 0);
            if (disturbs && (user == PmuState.User.PERF || user == PmuState.User.NMI_WATCHDOG)) {
                throw RefusedException.cannot(
                        "write " + Setting.describe(target), Users.refusal(target.place(), counter, user));
            }
        });
    }
}

package dev.cyclescope.internal.registers;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.DeviceRefusals;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.registers.Register;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Writes to registers, which are undone when it is closed or the JVM exits. Every write goes through one.
public final class Change implements Bus {
    private record Bits(Register register, long mask) {}

    private final Host host;
    private final String purpose;
    private final List<String> resources;
    private final List<String> leftovers;
    private final Bus bus;
    private final @Nullable Locks locks;
    private final Thread atExit = new Thread(this::closeAtExit, "cyclescope-restore");
    private final List<Step> undo = new ArrayList<>();
    private final Set<Bits> saved = new HashSet<>();
    private @Nullable Journal journal;
    private int journalled;
    private boolean kept;
    private boolean closed;

    /// @param purpose the command, for messages to later runs
    /// @param resources what no other run may change meanwhile, as [Locks] names it
    public Change(Host host, String purpose, List<String> resources) {
        this.host = host;
        this.purpose = purpose;
        this.resources = resources;
        leftovers = Recovery.leftovers(host);
        bus = host.bus();
        locks = host.dryRun() ? null : new Locks(JournalFolder.create(kernel()), resources);
        if (locks != null) {
            Runtime.getRuntime().addShutdownHook(atExit);
        }
    }

    private Kernel kernel() {
        return host.machine().kernel().orElseThrow();
    }

    @Override
    public synchronized long read(Register register) {
        requireOpen();
        return bus.read(register);
    }

    @Override
    public void write(Register register, long value) {
        apply(List.of(new Step("", Setting.whole(register, value))));
    }

    /// Adds a step to be made after the undoing of whatever is applied from now on.
    synchronized void undoWith(Step step) {
        undo.add(step);
    }

    /// Every old value is read and in the journal before the first write, since siblings may share a register.
    public synchronized List<Changes.Write> apply(List<Step> steps) {
        requireOpen();
        for (Step step : steps) {
            var bits = new Bits(step.setting().register(), step.setting().mask());
            if (!saved.contains(bits)) {
                undo.add(step.undoing(bus));
                saved.add(bits);
            }
        }
        if (locks != null && journalled < undo.size()) {
            journal = journal != null ? journal : Journal.create(kernel(), purpose, resources);
            journal.append(undo.subList(journalled, undo.size()));
            journalled = undo.size();
        }
        return steps.stream().map(step -> step.make(bus, true)).toList();
    }

    /// A hypervisor may take a write and drop it.
    public synchronized void requireHeld(Setting setting) {
        if (!setting.holds(this)) {
            throw RefusedException.cannot(
                    "set " + Setting.describe(setting.register()),
                    host.machine().isGuest()
                            ? DeviceRefusals.ofHypervisor("writes to it")
                            : new Refusal(
                                    Refusal.Kind.BUSY,
                                    "it did not keep the value",
                                    "check that neither the firmware nor another program controls it"));
        }
    }

    /// Leaves the registers as they are when this is closed, and the journal for `msr restore`.
    public synchronized void keep() {
        requireOpen();
        kept = true;
    }

    @Override
    public synchronized List<String> notes() {
        return Stream.of(leftovers, host.machine().notes(), bus.notes())
                .flatMap(List::stream)
                .toList();
    }

    private void requireOpen() {
        if (closed) {
            throw new CyclescopeException("the registers have already been put back");
        }
    }

    private void closeAtExit() {
        try {
            end();
        } catch (CyclescopeException failure) {
            System.err.println("cyclescope: " + failure.getMessage());
        }
    }

    @Override
    public void close() {
        try {
            end();
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(atExit);
            } catch (IllegalStateException _) {
                // The JVM is exiting, and the hook will find nothing left to do.
            }
        }
    }

    private synchronized void end() {
        if (closed) {
            return;
        }
        closed = true;
        try (var _ = locks;
                var written = journal;
                var _ = bus) {
            if (written != null && !kept) {
                Recovery.undo(bus, undo.subList(0, journalled));
                written.delete();
            }
        }
    }
}

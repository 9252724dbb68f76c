package dev.cyclescope.internal.registers;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.registers.Changes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Puts registers back: those of a run that is ending, and those of journals that runs have left.
public final class Recovery {
    private static final int ATTEMPTS = 3;

    private Recovery() {}

    /// Makes the steps from the last to the first. One that fails does not stop the others.
    static List<Changes.Write> undo(Bus bus, List<Step> steps) {
        var writes = new ArrayList<Changes.Write>();
        CyclescopeException first = null;
        for (Step step : steps.reversed()) {
            try {
                undo(bus, step).ifPresent(writes::add);
            } catch (CyclescopeException failure) {
                first = first == null ? failure : first;
            }
        }
        if (first != null) {
            throw new CyclescopeException(
                    "not every register was put back: " + first.getMessage()
                            + "\nThe journal is kept. To try again: cyclescope msr restore",
                    first);
        }
        return writes;
    }

    private static Optional<Changes.Write> undo(Bus bus, Step step) {
        // A step with no saved value is a command, such as that to clear an overflow, and may fault when read.
        boolean reads = step.leftIf().contains(step.setting());
        for (int attempt = 1; ; attempt++) {
            try {
                return step.isNeeded(bus) ? Optional.of(step.make(bus, reads)) : Optional.empty();
            } catch (CyclescopeException failure) {
                if (attempt == ATTEMPTS) {
                    throw failure;
                }
            }
        }
    }

    private static List<Path> abandoned(Kernel kernel) {
        return JournalFolder.journals(kernel).stream()
                .filter(Journal::isAbandoned)
                .toList();
    }

    public static List<String> leftovers(Host host) {
        return host.machine().kernel().map(Recovery::leftovers).orElse(List.of());
    }

    public static List<String> leftovers(Kernel kernel) {
        var notes = new ArrayList<String>();
        for (Path file : abandoned(kernel)) {
            try {
                Journal.Content journal = Journal.read(file);
                if (journal.boot().equals(Journal.boot(kernel))) {
                    notes.add("An earlier " + journal.run() + " left registers changed, as " + file
                            + " records. To put them back: cyclescope msr restore");
                }
            } catch (CyclescopeException damaged) {
                notes.add(String.valueOf(damaged.getMessage()));
            }
        }
        return notes;
    }

    /// What runs of this boot have saved, whether they still live or not.
    static List<Setting> journalled(Kernel kernel) {
        var settings = new ArrayList<Setting>();
        for (Path file : JournalFolder.journals(kernel)) {
            try {
                Journal.Content journal = Journal.read(file);
                if (journal.boot().equals(Journal.boot(kernel))) {
                    journal.steps().forEach(step -> settings.add(step.setting()));
                }
            } catch (CyclescopeException _) {
                // Its run has just ended, or it is damaged, which the leftovers tell.
            }
        }
        return settings;
    }

    /// An earlier journal holds the older values, so it is applied later, and only if all after it were.
    public static Changes restore(Host host) {
        Kernel kernel = host.machine()
                .kernel()
                .orElseThrow(() -> new CyclescopeException("only this machine has journals; leave out --cpu-id"));
        var writes = new ArrayList<Changes.Write>();
        var notes = new ArrayList<String>();
        if (JournalFolder.exists(kernel)) {
            Path folder = JournalFolder.create(kernel);
            try (Bus bus = host.bus()) {
                for (Path file : abandoned(kernel)) {
                    Journal.Content journal = Journal.read(file);
                    boolean current = journal.boot().equals(Journal.boot(kernel));
                    try (var _ = new Locks(folder, current && !host.dryRun() ? journal.resources() : List.of())) {
                        if (!current) {
                            notes.add(
                                    "The journal of " + journal.run() + " is from an earlier boot, and is not applied");
                        } else if (Files.exists(file)) {
                            writes.addAll(undo(bus, journal.steps()));
                        }
                        if (!host.dryRun()) {
                            Journal.delete(file);
                        }
                    }
                }
                notes.addAll(bus.notes());
            }
        }
        return new Changes(writes, List.of(), notes);
    }
}

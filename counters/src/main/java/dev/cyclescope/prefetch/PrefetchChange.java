package dev.cyclescope.prefetch;

import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.registers.Change;
import dev.cyclescope.process.Child;
import dev.cyclescope.registers.Changes;
import java.util.List;

/// Prefetchers that stay as they were set until this is closed or the JVM exits.
public final class PrefetchChange implements AutoCloseable {
    private final Change change;
    private final Changes changes;
    private final String cpus;

    PrefetchChange(Change change, Changes changes, String cpus) {
        this.change = change;
        this.changes = changes;
        this.cpus = cpus;
    }

    /// The writes, and notes that name the other CPUs that they affect.
    public Changes changes() {
        return changes;
    }

    /// Starts a program that is kept on the CPUs, if any were named.
    public Child start(List<String> command) {
        try (var _ = Affinity.confine(cpus)) {
            return Child.start(command);
        }
    }

    /// @throws dev.cyclescope.CyclescopeException if a register cannot be put back; the journal then stays for
    /// [dev.cyclescope.registers.Msr#restore]
    @Override
    public void close() {
        change.close();
    }
}

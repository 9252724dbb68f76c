package dev.cyclescope.cli.msr;

import dev.cyclescope.cli.UsageException;
import dev.cyclescope.stat.Target;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The CPUs whose registers a command is about.
public final class CpuOptions {
    @Option(
            names = {"-C", "--cpu"},
            paramLabel = "CPUS",
            description = "Some CPUs, such as 0-3,8.")
    private @Nullable String some;

    @Option(
            names = {"-a", "--all-cpus"},
            description = "Every CPU.")
    private boolean all;

    boolean isGiven() {
        return all || some != null;
    }

    /// Empty for all.
    public String list() {
        if (some == null) {
            return "";
        }
        if (all) {
            throw new UsageException("give either -a or -C");
        }
        return checked(some).list();
    }

    /// An empty list, as from an unset variable, must not come to mean every CPU.
    public static Target.Cpus checked(String list) {
        if (list.isBlank()) {
            throw new UsageException("-C needs a list of CPUs, such as 0-3,8");
        }
        return UsageException.unless(() -> new Target.Cpus(list));
    }
}

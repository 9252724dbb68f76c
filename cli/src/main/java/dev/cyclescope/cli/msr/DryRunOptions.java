package dev.cyclescope.cli.msr;

import dev.cyclescope.cli.UsageException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.registers.Msr;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options of every command that writes registers.
public final class DryRunOptions {
    @Option(names = "--dry-run", description = "Print the writes to registers, and make none.")
    private boolean dryRun;

    @Option(
            names = "--cpu-id",
            paramLabel = "ID",
            description = "With --dry-run: plan for another processor, such as GenuineIntel-6-3C-3.")
    private @Nullable String cpuId;

    @Option(
            names = "--core-type",
            paramLabel = "TYPE",
            description = "With the --cpu-id of a hybrid processor: core or atom.")
    private String coreType = "";

    public boolean isDry() {
        return dryRun;
    }

    public String coreType() {
        return coreType;
    }

    /// The other processor, if one is named.
    ///
    /// @param writes whether the command would write, so that another processor needs a dry run
    public Optional<CpuId> other(boolean writes) {
        if (cpuId == null) {
            if (!coreType.isEmpty()) {
                throw new UsageException("--core-type needs --cpu-id");
            }
            return Optional.empty();
        }
        if (writes && !dryRun) {
            throw new UsageException("--cpu-id needs --dry-run");
        }
        String id = cpuId;
        return Optional.of(UsageException.unless(() -> CpuId.parse(id)));
    }

    public Msr msr(Supplier<Msr> here) {
        Msr msr = other(true).map(cpu -> Msr.of(cpu, coreType)).orElseGet(here);
        return dryRun ? msr.dryRun() : msr;
    }
}

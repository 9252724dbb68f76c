package dev.cyclescope.symbols;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The mappings of a process between two changes, with those of the kernel behind them. It never changes.
public final class AddressSpace {
    /// No process has this generation.
    private static final int OF_THE_KERNEL = -1;

    private final @Nullable Ranges<Mapping> own;
    /// Negative addresses below this one are not in the process's own mappings. Its vsyscall page is above the kernel.
    private final long endOfKernel;
    private final @Nullable Ranges<Mapping> kernel;
    private final int generation;
    private final long since;
    private final long until;

    AddressSpace(
            @Nullable Ranges<Mapping> own, @Nullable Ranges<Mapping> kernel, int generation, long since, long until) {
        this.own = own;
        Ranges<Mapping> high = Ranges.firstEndingAfter(own, Long.MIN_VALUE);
        this.endOfKernel = high == null ? 0 : high.start() < 0 ? high.start() : Long.MIN_VALUE;
        this.kernel = kernel;
        this.generation = generation;
        this.since = since;
        this.until = until;
    }

    /// Spaces of one generation belong to one process and agree on every address that both have mapped, so what was
    /// learnt about code in one may be kept for the others.
    public int generation() {
        return generation;
    }

    /// The same, except that all spaces agree on the kernel's addresses.
    int generationAt(long address) {
        return address < endOfKernel ? OF_THE_KERNEL : generation;
    }

    public long since() {
        return since;
    }

    /// The time of the next change, or `Long.MAX_VALUE`.
    public long until() {
        return until;
    }

    public @Nullable Mapping mappingAt(long address) {
        Ranges<Mapping> range = Ranges.find(own, address);
        range = range != null ? range : Ranges.find(kernel, address);
        return range == null ? null : mapping(range);
    }

    /// The process's own mappings, by address.
    public List<Mapping> mappings() {
        var mappings = new ArrayList<Mapping>();
        Ranges.visit(own, 0, -1, range -> mappings.add(mapping(range)));
        return mappings;
    }

    private static Mapping mapping(Ranges<Mapping> range) {
        Mapping whole = range.value();
        return whole.start() == range.start() && whole.end() == range.end()
                ? whole
                : whole.part(range.start(), range.end());
    }

    /// @param time chooses among generated code that had the same address
    public Location locate(long address, long time) {
        Mapping mapping = mappingAt(address);
        return mapping == null
                ? new Location(null, null, address, address + 1, since, until)
                : mapping.image().locate(mapping, address, time);
    }
}

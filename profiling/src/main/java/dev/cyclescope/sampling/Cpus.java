package dev.cyclescope.sampling;

import dev.cyclescope.internal.linux.CpuList;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/// Lists of CPUs as users write them.
public final class Cpus {
    private Cpus() {}

    /// @throws dev.cyclescope.CyclescopeException unless the text is like `0-3,8`
    public static SortedSet<Integer> parse(String list) {
        return CpuList.parse(list).stream().boxed().collect(Collectors.toCollection(TreeSet::new));
    }
}

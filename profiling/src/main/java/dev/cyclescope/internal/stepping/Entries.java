package dev.cyclescope.internal.stepping;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.tracing.CodeArea;
import dev.cyclescope.internal.tracing.FunctionFinder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/// Where the functions of one name begin, in whichever files the traced processes map.
final class Entries {
    private final String name;
    private final Map<String, List<FunctionFinder.Extent>> byFile = new HashMap<>();
    private boolean found;
    private boolean entered;

    Entries(String name) {
        this.name = name;
    }

    long[] in(Space space, int breakpoints) {
        var addresses = LongStream.builder();
        for (CodeArea area : space.areas()) {
            if (area.path().startsWith("/") && !area.isInNoFile()) {
                byFile
                        .computeIfAbsent(
                                area.path(),
                                path -> FunctionFinder.find(
                                        Path.of("/proc/" + space.stoppedTid + "/root" + path), name))
                        .stream()
                        .mapToLong(extent -> area.start() + extent.fileOffset() - area.fileOffset())
                        .filter(area::contains)
                        .forEach(addresses);
            }
        }
        long[] entries = addresses.build().toArray();
        if (entries.length > breakpoints) {
            throw new CyclescopeException("waiting for " + name + " takes a debug register for each of the "
                    + entries.length + " functions of that name, and " + breakpoints
                    + " are free; give its parameters or its mangled name");
        }
        found |= entries.length > 0;
        return entries;
    }

    boolean isEntered(Space space, long ip) {
        boolean enters = LongStream.of(space.entries).anyMatch(entry -> entry == ip);
        entered |= enters;
        return enters;
    }

    /// Why the trace is empty, if it is.
    Optional<String> verdict() {
        String why = found
                ? name + " was never called; the compiler may have inlined it"
                : "no file that was mapped has a function " + name + " in its symbol tables";
        return entered ? Optional.empty() : Optional.of(why);
    }
}

package dev.cyclescope.internal.flow;

import dev.cyclescope.flow.TracedFunction;
import dev.cyclescope.internal.symbols.Elf;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.symbols.AddressSpace;
import dev.cyclescope.symbols.Image;
import dev.cyclescope.symbols.Location;
import dev.cyclescope.symbols.Mapping;
import dev.cyclescope.symbols.Symbol;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/// Names the functions in mapped files: by their symbols, or for want of one by where they start.
public final class Functions {
    private record File(Elf elf, UnwindTable table, long plt) {}

    private final Map<Image, Optional<File>> files = new ConcurrentHashMap<>();

    TracedFunction at(AddressSpace space, long address) {
        Location location = space.locate(address, Records.ABSENT);
        Symbol symbol = location.symbol();
        Mapping mapping = location.mapping();
        if (symbol != null) {
            return new TracedFunction(
                    symbol.name(), location.dsoName(), symbol.start(), symbol.start() + symbol.sizeBytes());
        }
        Optional<TracedFunction> unnamed = mapping == null
                ? Optional.empty()
                : files.computeIfAbsent(mapping.image(), Functions::open)
                        .flatMap(file -> unnamed(file, mapping, address));
        return unnamed.orElseGet(() -> new TracedFunction(Location.UNKNOWN, location.dsoName(), 0, 0));
    }

    private static Optional<File> open(Image image) {
        return Elf.of(image.content()).map(elf -> new File(elf, UnwindTable.of(elf, image.content()), pltAddress(elf)));
    }

    private static long pltAddress(Elf elf) {
        try {
            return elf.section(".plt").map(Elf.Section::address).orElse(-1L);
        } catch (IndexOutOfBoundsException _) {
            return -1;
        }
    }

    private static Optional<TracedFunction> unnamed(File file, Mapping mapping, long address) {
        OptionalLong linked = file.elf.addressOf(mapping.offsetOf(address));
        if (linked.isEmpty()) {
            return Optional.empty();
        }
        String module = mapping.image().name();
        return file.table.find(linked.getAsLong()).map(extent -> {
            long start = extent.start() + address - linked.getAsLong();
            // One entry covers all of the PLT, so the part without a symbol must not claim the stubs.
            return extent.start() == file.plt
                    ? new TracedFunction("resolver@plt", module, 0, 0)
                    : new TracedFunction(
                            module + "+0x" + Long.toHexString(extent.start()),
                            module,
                            start,
                            start + extent.sizeBytes());
        });
    }
}

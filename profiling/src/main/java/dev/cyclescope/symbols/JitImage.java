package dev.cyclescope.symbols;

import dev.cyclescope.internal.threads.Once;
import java.util.Optional;
import java.util.function.Supplier;

/// Code that was generated at run time, and is in no file.
final class JitImage extends Image {
    private final Once<JitSymbols.Table> table;
    private final String ifNameless;
    private volatile boolean askedInVain;

    JitImage(String name, Supplier<JitSymbols> symbols, String ifNameless) {
        super(name, name);
        this.table = new Once<>(() -> symbols.get().new Table());
        this.ifNameless = ifNameless;
    }

    @Override
    void load() {
        var _ = table.get();
    }

    @Override
    Optional<String> warning() {
        return askedInVain ? Optional.of(ifNameless) : Optional.empty();
    }

    @Override
    Location locate(Mapping mapping, long address, long time) {
        if (table.get().isEmpty()) {
            askedInVain = true;
            return Location.lasting(mapping, null, mapping.start(), mapping.end());
        }
        return table.get().locate(mapping, address, time);
    }
}

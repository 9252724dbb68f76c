package dev.cyclescope.symbols;

import java.util.function.Supplier;

/// Code that was generated at run time, and is in no file.
final class JitImage extends Image {
    private final Once<JitSymbols.Table> table;

    JitImage(String name, Supplier<JitSymbols> symbols) {
        super(name, name);
        this.table = new Once<>(() -> symbols.get().new Table());
    }

    @Override
    Location locate(Mapping mapping, long address, long time) {
        return table.get().locate(mapping, address, time);
    }
}

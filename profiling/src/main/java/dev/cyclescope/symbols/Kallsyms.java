package dev.cyclescope.symbols;

import dev.cyclescope.internal.symbols.RunningKernel;
import dev.cyclescope.internal.threads.Once;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// The kernel's names, from a list in the format of `/proc/kallsyms` that belongs to the recorded kernel.
final class Kallsyms {
    static final String NAME = "[kernel.kallsyms]";

    /// @param shift how far the recorded kernel lay from the listed one, since each boot moves it
    private record Loaded(@Nullable SymbolTable table, long shift, String problem) {}

    private final SymbolOptions options;
    private final String release;
    private final Consumer<String> warnings;
    private final Once<Loaded> loaded = new Once<>(this::read);
    private String buildId = "";
    private String anchor = "";
    private long anchorAddress;

    Kallsyms(SymbolOptions options, String release, Consumer<String> warnings) {
        this.options = options;
        this.release = release;
        this.warnings = warnings;
    }

    /// @param anchor a symbol whose address was recorded, such as `_text`
    void describe(String buildId, String anchor, long anchorAddress) {
        this.buildId = buildId;
        this.anchor = anchor;
        this.anchorAddress = anchorAddress;
    }

    void load() {
        loaded.get();
    }

    /// @param module as in `[ext4]`; empty for the kernel itself
    Location locate(Mapping mapping, long address, String module) {
        Loaded list = loaded.get();
        if (list.table == null) {
            warnings.accept("no names for the kernel: " + list.problem);
            return Location.lasting(mapping, null, mapping.start(), mapping.end());
        }
        Location found = list.table.locate(mapping, address, list.shift);
        Symbol symbol = found.symbol();
        int tab = symbol == null ? -1 : symbol.name().indexOf('\t');
        if (symbol == null || (tab < 0 && module.isEmpty())) {
            return found;
        }
        // Modules do not move with the kernel, so their names hold only until the next boot.
        boolean belongs = tab >= 0 && list.shift == 0 && symbol.name().endsWith(module);
        Symbol named = belongs ? new Symbol(symbol.name().substring(0, tab), symbol.start(), symbol.sizeBytes()) : null;
        return Location.lasting(mapping, named, found.from(), found.to());
    }

    private Loaded read() {
        Optional<Path> file = options.kallsyms()
                .or(() -> options.symfs()
                        .flatMap(_ -> options.resolve("/proc/kallsyms"))
                        .filter(Files::isRegularFile))
                .or(() -> Optional.of(Path.of("/proc/kallsyms")).filter(_ -> isRunning()))
                .or(() -> SymbolOptions.inPerfCache(buildId, "kallsyms").filter(Files::isRegularFile));
        if (file.isEmpty()) {
            return new Loaded(
                    null, 0, "it is not the one running here; give a copy of its /proc/kallsyms with --kallsyms");
        }
        var lines = new Lines(RunningKernel.read(file.get().toString()));
        if (lines.count == 0) {
            return new Loaded(null, 0, file.get() + " shows this user no addresses");
        }
        long shift = 0;
        for (int i = 0; i < lines.count && anchorAddress != 0 && !anchor.isEmpty(); i++) {
            if (lines.name(i).equals(anchor)) {
                shift = anchorAddress - lines.addresses[i];
                break;
            }
        }
        return new Loaded(new SymbolTable(lines.addresses, lines.count, lines), shift, "");
    }

    private boolean isRunning() {
        return buildId.isEmpty()
                ? release.equals(System.getProperty("os.version"))
                : Image.sameBuild(buildId, RunningKernel.buildId());
    }

    /// Lines such as `ffffffffc0a01000 t ext4_read_folio`, then a tab and `[ext4]`, which stay part of the name.
    private static final class Lines implements SymbolTable.Entries {
        private final TextLines text;
        private long[] addresses = new long[1 << 12];
        private int[] types = new int[addresses.length];
        private int count;

        Lines(byte[] content) {
            text = new TextLines(content);
            while (text.next()) {
                add();
            }
        }

        private void add() {
            long address = text.hex();
            if (address != 0 && text.isWellFormed() && "TtWwDdBb".indexOf(text.at(text.position())) >= 0) {
                if (count == addresses.length) {
                    addresses = Arrays.copyOf(addresses, 4 * count);
                    types = Arrays.copyOf(types, 4 * count);
                }
                addresses[count] = address;
                types[count++] = text.position();
            }
        }

        @Override
        public long size(int index) {
            return 0;
        }

        @Override
        public int binding(int index) {
            int type = text.at(types[index]);
            return type == 'W'
                    ? SymbolTable.WEAK
                    : Character.isUpperCase(type) ? SymbolTable.GLOBAL : SymbolTable.LOCAL;
        }

        @Override
        public String name(int index) {
            return text.restOfLine(types[index] + 1);
        }
    }
}

package dev.cyclescope.internal.tracing;

import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.symbols.Elf;
import dev.cyclescope.sampling.Demangler;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;

/// Finds functions by name in a 64-bit ELF file.
public final class FunctionFinder {
    private static final int FUNC = 2;

    /// Where a function's code lies in its file.
    public record Extent(long fileOffset, long sizeBytes) {}

    private FunctionFinder() {}

    /// @param name as it is stored, or demangled, with or without its parameters
    /// @return empty too if the file cannot be read
    public static List<Extent> find(Path file, String name) {
        try (var arena = Arena.ofConfined()) {
            return !Files.isRegularFile(file)
                    ? List.of()
                    : Elf.of(Bytes.map(file, arena))
                            .filter(elf -> elf.wordBytes() == Long.BYTES)
                            .map(elf -> find(elf, name))
                            .orElse(List.of());
        } catch (IOException | IndexOutOfBoundsException _) {
            return List.of();
        }
    }

    private static List<Extent> find(Elf elf, String name) {
        var found = new TreeMap<Long, Extent>();
        String[] words = name.replaceFirst("[(<].*", "").split("\\W+", -1);
        for (Elf.Section table : elf.sections()) {
            if (table.type() != Elf.SHT_SYMTAB && table.type() != Elf.SHT_DYNSYM) {
                continue;
            }
            Elf.Section strings = elf.sections().get(table.link());
            for (var in = new Bytes(elf.content(table)); in.remaining() > 0; ) {
                long nameOffset = in.u32();
                int info = in.i32();
                long address = in.i64();
                long size = in.i64();
                int section = info >>> 16;
                if ((info & 0xF) == FUNC
                        && section != 0
                        && section < elf.sections().size()
                        && matches(elf.string(strings, nameOffset), name, words[words.length - 1])) {
                    Elf.Section home = elf.sections().get(section);
                    found.put(address, new Extent(address - home.address() + home.offset(), size));
                }
            }
        }
        return List.copyOf(found.values());
    }

    /// @param lastWord is in the mangled name too, which spares demangling nearly all others
    private static boolean matches(String stored, String name, String lastWord) {
        if (!stored.startsWith("_Z") || stored.equals(name) || !stored.contains(lastWord)) {
            return stored.equals(name);
        }
        String plain = Demangler.demangle(stored);
        return plain.equals(name) || (plain.startsWith(name + "(") && !plain.contains("[clone .cold"));
    }
}

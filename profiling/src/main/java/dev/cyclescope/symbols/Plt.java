package dev.cyclescope.symbols;

import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.symbols.Elf;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Names the stubs through which an ELF file calls others, as in `memcpy@plt`. No symbol table lists them.
final class Plt {
    private static final int EM_386 = 3;
    private static final int EM_X86_64 = 62;
    private static final int EM_AARCH64 = 183;
    private static final int STUB_BYTES = 16;

    /// @param symbol 0 where a function of the file itself, at `resolver`, chooses among versions of `strlen` or the
    /// like
    private record Slot(int symbol, long resolver) {}

    private final Elf elf;
    private final UnaryOperator<String> demangler;
    private final List<Elf.Section> sections;
    /// What each slot of the global offset table is for, in the order of the relocations.
    private final SequencedMap<Long, Slot> slots = new LinkedHashMap<>();

    private @Nullable ElfSymbols imports;

    Plt(Elf elf, UnaryOperator<String> demangler) {
        this.elf = elf;
        this.demangler = demangler;
        this.sections = Stream.of(".plt", ".plt.sec", ".plt.got")
                .map(elf::section)
                .flatMap(Optional::stream)
                .toList();
    }

    /// Nothing outside the stubs' sections. `shift` is as for [SymbolTable#locate].
    ///
    /// @param symbolAt finds the file's own symbols, at shifted addresses
    @Nullable
    Symbol find(long address, long shift, LongFunction<@Nullable Symbol> symbolAt) {
        for (Elf.Section section : sections) {
            long offset = address - shift - section.address();
            if (Ranges.less(offset, section.size())) {
                // Without an ENDBR, a stub that only jumps has 8 bytes.
                int stubBytes = elf.machine() == EM_X86_64 && jumpAt(section, 0) <= 1 ? 8 : STUB_BYTES;
                long stub = offset & -stubBytes;
                Slot slot = slotOf(section, stub);
                String name = slot == null ? "" : name(slot, shift, symbolAt);
                return new Symbol(name + "@plt", section.address() + stub + shift, stubBytes);
            }
        }
        return null;
    }

    private synchronized String name(Slot slot, long shift, LongFunction<@Nullable Symbol> symbolAt) {
        if (slot.symbol != 0) {
            return imports == null ? "" : imports.nameOfSymbol(slot.symbol);
        }
        Symbol resolver = symbolAt.apply(slot.resolver + shift);
        return resolver != null && resolver.start() == slot.resolver + shift ? resolver.name() : "";
    }

    private synchronized @Nullable Slot slotOf(Elf.Section section, long stub) {
        if (slots.isEmpty()) {
            readRelocations();
        }
        return switch (elf.machine()) {
            case EM_X86_64 -> {
                int jump = jumpAt(section, stub);
                yield jump == STUB_BYTES
                        ? null
                        : slots.get(section.address()
                                + stub
                                + jump
                                + 6
                                + new Bytes(elf.content(section))
                                        .skip(stub + jump + 2)
                                        .i32());
            }
            case EM_386, EM_AARCH64 -> {
                long index = stub / STUB_BYTES - (elf.machine() == EM_386 ? 1 : 2);
                yield index < 0 || !section.equals(sections.getFirst())
                        ? null
                        : slots.values().stream().skip(index).findFirst().orElse(null);
            }
            default -> null;
        };
    }

    /// Where a stub's `jmp *slot(%rip)` is, after an optional ENDBR and BND prefix; its size if it has none.
    private int jumpAt(Elf.Section section, long stub) {
        for (int at : new int[] {0, 1, 4, 5}) {
            byte[] code = new Bytes(elf.content(section)).skip(stub + at).array(2);
            if (code[0] == (byte) 0xFF && code[1] == 0x25) {
                return at;
            }
        }
        return STUB_BYTES;
    }

    private void readRelocations() {
        for (String name : List.of(".rela.plt", ".rel.plt", ".rela.dyn")) {
            elf.section(name).ifPresent(table -> {
                for (var in = new Bytes(elf.content(table)); in.remaining() > 0; ) {
                    long slot = elf.word(in);
                    int symbol = (int) (elf.word(in) >>> (elf.wordBytes() == Long.BYTES ? 32 : 8));
                    long addend = table.type() == Elf.SHT_RELA ? elf.word(in) : 0;
                    if (symbol != 0 || !name.equals(".rela.dyn")) {
                        slots.put(slot, new Slot(symbol, addend));
                    }
                }
            });
        }
        imports = elf.section(Elf.SHT_DYNSYM)
                .map(table -> new ElfSymbols(elf, table, demangler))
                .orElse(null);
    }
}

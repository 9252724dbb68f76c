package dev.cyclescope.symbols;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.cyclescope.internal.symbols.Elf;
import java.lang.foreign.MemorySegment;
import java.util.function.UnaryOperator;

/// One symbol table of an ELF file. It is copied in bulk, since a JVM's has some 70,000 entries and few are needed.
final class ElfSymbols implements SymbolTable.Entries {
    private static final int NOTYPE = 0;
    private static final int OBJECT = 1;
    private static final int FUNC = 2;
    private static final int GNU_IFUNC = 10;
    private static final int SHF_ALLOC = 2;
    private static final int SHF_EXECINSTR = 4;
    private static final int EM_ARM = 40;
    private static final int EM_AARCH64 = 183;
    private static final int EM_RISCV = 243;

    private final Elf elf;
    private final Elf.Section strings;
    private final UnaryOperator<String> demangler;
    private final boolean wide;
    private final int[] words;
    private final int[] kept;

    ElfSymbols(Elf elf, Elf.Section table, UnaryOperator<String> demangler) {
        this.elf = elf;
        this.strings = elf.sections().get(table.link());
        this.demangler = demangler;
        this.wide = elf.wordBytes() == Long.BYTES;
        MemorySegment content = elf.content(table);
        this.words = content.asSlice(0, content.byteSize() & -4).toArray(JAVA_INT_UNALIGNED);
        this.kept = new int[words.length / stride()];
    }

    private int stride() {
        return wide ? 6 : 4;
    }

    SymbolTable table() {
        long[] flags = elf.sections().stream().mapToLong(Elf.Section::flags).toArray();
        long[] addresses = new long[kept.length];
        // The lowest bit of a function's address marks Thumb code.
        long functionMask = elf.machine() == EM_ARM ? -2 : -1;
        int count = 0;
        for (int symbol = 1; symbol < kept.length; symbol++) {
            int info = info(symbol);
            int section = info >>> 16;
            int type = info & 0xF;
            if (section < flags.length
                    && (flags[section] & SHF_ALLOC) != 0
                    && words[symbol * stride()] != 0
                    && (type == FUNC
                            || type == OBJECT
                            || type == GNU_IFUNC
                            || (type == NOTYPE && isLabel(symbol, flags[section])))) {
                addresses[count] = field(symbol, 0) & (type == FUNC ? functionMask : -1);
                kept[count++] = symbol;
            }
        }
        return new SymbolTable(addresses, count, this);
    }

    /// A visible name in code. Some processors mark where code and data begin with names such as `$x`.
    private boolean isLabel(int symbol, long sectionFlags) {
        int visibility = (info(symbol) >> 8) & 3;
        boolean hasMarks = elf.machine() == EM_ARM || elf.machine() == EM_AARCH64 || elf.machine() == EM_RISCV;
        return (sectionFlags & SHF_EXECINSTR) != 0
                && (visibility == 0 || visibility == 3)
                && !(hasMarks && storedName(symbol).startsWith("$"));
    }

    /// `st_info`, `st_other` and `st_shndx`.
    private int info(int symbol) {
        return words[symbol * stride() + (wide ? 1 : 3)];
    }

    /// 0 for `st_value`, 1 for `st_size`.
    private long field(int symbol, int which) {
        int at = symbol * stride() + (wide ? 2 + 2 * which : 1 + which);
        return Integer.toUnsignedLong(words[at]) | (wide ? (long) words[at + 1] << 32 : 0);
    }

    private String storedName(int symbol) {
        return elf.string(strings, Integer.toUnsignedLong(words[symbol * stride()]));
    }

    /// By its number in the file, as relocations give it.
    String nameOfSymbol(int symbol) {
        return demangler.apply(storedName(symbol));
    }

    @Override
    public long size(int index) {
        return field(kept[index], 1);
    }

    @Override
    public long limit(int index) {
        Elf.Section section = elf.sections().get(info(kept[index]) >>> 16);
        return section.address() + section.size();
    }

    @Override
    public int binding(int index) {
        return (info(kept[index]) >> 4) & 0xF;
    }

    @Override
    public String name(int index) {
        return nameOfSymbol(kept[index]);
    }
}

package dev.cyclescope.internal.symbols;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.perfdata.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/// The sections and segments of a little-endian ELF file, 32-bit or 64-bit, read in place.
///
/// Where the file is damaged, its methods throw [IndexOutOfBoundsException].
public final class Elf {
    public static final int SHT_SYMTAB = 2;
    public static final int SHT_RELA = 4;
    public static final int SHT_NOBITS = 8;
    public static final int SHT_DYNSYM = 11;

    private static final int MAGIC = 0x464c457f;
    private static final int PT_LOAD = 1;
    private static final int PT_NOTE = 4;
    private static final int NT_GNU_BUILD_ID = 3;
    private static final int LONGEST_NAME = 1 << 16;

    public record Section(long nameOffset, int type, long flags, long address, long offset, long size, int link) {}

    private record Segment(int type, long offset, long address, long fileBytes) {}

    private final MemorySegment file;
    private final boolean wide;
    private final int machine;
    private final int sectionNames;
    private final List<Section> sections = new ArrayList<>();
    private final List<Segment> segments = new ArrayList<>();

    private Elf(MemorySegment file) {
        this.file = file;
        wide = file.get(JAVA_BYTE, 4) == 2;
        var in = new Bytes(file).skip(16);
        machine = in.i32() >>> 16;
        word(in.skip(Integer.BYTES));
        long segmentTable = word(in);
        long sectionTable = word(in);
        int segmentBytes = in.skip(Integer.BYTES).i32() >>> 16;
        int segmentCountAndSectionBytes = in.i32();
        int sectionCountAndNames = in.i32();
        sectionNames = sectionCountAndNames >>> 16;
        for (long i = 0; i < (segmentCountAndSectionBytes & 0xFFFF); i++) {
            var entry = new Bytes(file).skip(segmentTable + i * segmentBytes);
            segments.add(new Segment((int) word(entry), word(entry), word(entry), word(entry.skip(wordBytes()))));
        }
        for (long i = 0; i < (sectionCountAndNames & 0xFFFF); i++) {
            var entry = new Bytes(file).skip(sectionTable + i * (segmentCountAndSectionBytes >>> 16));
            sections.add(new Section(
                    entry.u32(), entry.i32(), word(entry), word(entry), word(entry), word(entry), entry.i32()));
        }
    }

    /// Nothing if it is no such file, or its tables are damaged.
    public static Optional<Elf> of(MemorySegment file) {
        try {
            boolean readable = new Bytes(file).i32() == MAGIC && file.get(JAVA_BYTE, 5) == 1;
            return readable ? Optional.of(new Elf(file)) : Optional.empty();
        } catch (IndexOutOfBoundsException _) {
            return Optional.empty();
        }
    }

    public long word(Bytes in) {
        return wide ? in.i64() : in.u32();
    }

    public int wordBytes() {
        return wide ? Long.BYTES : Integer.BYTES;
    }

    public int machine() {
        return machine;
    }

    public List<Section> sections() {
        return sections;
    }

    public Optional<Section> section(int type) {
        return sections.stream().filter(section -> section.type == type).findFirst();
    }

    public Optional<Section> section(String name) {
        return sections.stream()
                .filter(section -> name.equals(string(sections.get(sectionNames), section.nameOffset)))
                .findFirst();
    }

    public MemorySegment content(Section section) {
        return section.type == SHT_NOBITS ? MemorySegment.NULL : file.asSlice(section.offset, section.size);
    }

    public String string(Section table, long offset) {
        MemorySegment rest = content(table).asSlice(offset);
        for (int length = 128; ; length *= 8) {
            byte[] start = rest.asSlice(0, Math.min(length, rest.byteSize())).toArray(JAVA_BYTE);
            String text = Bytes.text(start, 0);
            if (text.getBytes(UTF_8).length < length || length >= LONGEST_NAME) {
                return text;
            }
        }
    }

    /// The address that the symbol tables use for a byte of the file.
    public OptionalLong addressOf(long fileOffset) {
        for (Segment segment : segments) {
            if (segment.type == PT_LOAD && Long.compareUnsigned(fileOffset - segment.offset, segment.fileBytes) < 0) {
                return OptionalLong.of(fileOffset - segment.offset + segment.address);
            }
        }
        return OptionalLong.empty();
    }

    /// In hex; empty if it has none.
    public String buildId() {
        try {
            return section(".note.gnu.build-id")
                    .map(section -> buildIdIn(content(section)))
                    .orElseGet(() -> segments.stream()
                            .filter(segment -> segment.type == PT_NOTE)
                            .map(segment -> buildIdIn(file.asSlice(segment.offset, segment.fileBytes)))
                            .reduce("", (found, next) -> found.isEmpty() ? next : found));
        } catch (IndexOutOfBoundsException _) {
            return "";
        }
    }

    /// The build id among ELF notes, such as those of `/sys/kernel/notes`; empty if there is none.
    public static String buildIdIn(MemorySegment notes) {
        for (var in = new Bytes(notes); in.remaining() >= 3 * Integer.BYTES; ) {
            long nameBytes = in.u32();
            long contentBytes = in.u32();
            int type = in.i32();
            if (in.text((nameBytes + 3) & -4).equals("GNU") && type == NT_GNU_BUILD_ID) {
                return HexFormat.of().formatHex(in.array(Math.min(contentBytes, 64)));
            }
            in.skip((contentBytes + 3) & -4);
        }
        return "";
    }
}

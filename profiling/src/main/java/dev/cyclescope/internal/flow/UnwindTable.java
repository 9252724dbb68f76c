package dev.cyclescope.internal.flow;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.cyclescope.internal.symbols.Elf;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Optional;

/// The extents of a file's functions, from the index of its unwind information, which even stripped files keep.
final class UnwindTable {
    private static final UnwindTable EMPTY = new UnwindTable(MemorySegment.NULL, 0, 0, new int[0]);
    /// Version 1, then the encodings that linkers use: a relative pointer, a count, and 32-bit offsets from the header.
    private static final int USUAL_HEADER = 0x3b03_1b01;

    private static final int HEADER_BYTES = 12;
    private static final int FDE_LENGTH_FIELD = 12;
    private static final ValueLayout.OfInt WORD = JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    /// At the addresses that the file was linked for.
    record Extent(long start, long sizeBytes) {}

    private final MemorySegment file;
    private final long address;
    private final long fileOffset;
    /// For each function its start and then its FDE, both from the header.
    private final int[] entries;

    private UnwindTable(MemorySegment file, long address, long fileOffset, int[] entries) {
        this.file = file;
        this.address = address;
        this.fileOffset = fileOffset;
        this.entries = entries;
    }

    static UnwindTable of(Elf elf, MemorySegment file) {
        try {
            Elf.Section section = elf.section(".eh_frame_hdr").orElse(null);
            if (section == null || file.get(WORD, section.offset()) != USUAL_HEADER) {
                return EMPTY;
            }
            long bytes = 8 * Integer.toUnsignedLong(file.get(WORD, section.offset() + 8));
            int[] entries = elf.content(section).asSlice(HEADER_BYTES, bytes).toArray(WORD);
            return new UnwindTable(file, section.address(), section.offset(), entries);
        } catch (IndexOutOfBoundsException _) {
            return EMPTY;
        }
    }

    Optional<Extent> find(long linkedAddress) {
        int low = 0;
        int high = entries.length / 2;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (entries[2 * middle] <= linkedAddress - address) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        long field = low == 0 ? -1 : fileOffset + entries[2 * low - 1] + FDE_LENGTH_FIELD;
        if (field < 0 || field > file.byteSize() - Integer.BYTES) {
            return Optional.empty();
        }
        var extent = new Extent(address + entries[2 * low - 2], file.get(WORD, field));
        return linkedAddress - extent.start() < extent.sizeBytes() ? Optional.of(extent) : Optional.empty();
    }
}

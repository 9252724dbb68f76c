package dev.cyclescope.symbols;

import java.lang.foreign.MemorySegment;

/// A range of addresses, from `start` up to `end`, that shows a part of an image.
///
/// @param since when it was made
public record Mapping(long start, long end, long fileOffset, Image image, long since) {
    public long offsetOf(long address) {
        return address - start + fileOffset;
    }

    /// The bytes from `start` on: fewer where the file ends, and none if it is missing or is not the recorded one.
    public MemorySegment code() {
        MemorySegment file = image.content();
        return fileOffset < 0 || fileOffset > file.byteSize()
                ? MemorySegment.NULL
                : file.asSlice(fileOffset, Math.clamp(end - start, 0, file.byteSize() - fileOffset));
    }

    Mapping part(long from, long to) {
        return new Mapping(from, to, offsetOf(from), image, since);
    }
}

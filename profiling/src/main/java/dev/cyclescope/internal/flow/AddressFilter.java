package dev.cyclescope.internal.flow;

import dev.cyclescope.symbols.Mapping;
import org.jspecify.annotations.Nullable;

/// A range that was traced: of offsets in a file, or without one of addresses.
public record AddressFilter(
        long start, long sizeBytes, @Nullable String path) {
    boolean admits(long address, @Nullable Mapping mapping) {
        if (path == null) {
            return Long.compareUnsigned(address - start, sizeBytes) < 0;
        }
        return mapping != null
                && mapping.image().path().equals(path)
                && Long.compareUnsigned(mapping.offsetOf(address) - start, sizeBytes) < 0;
    }
}

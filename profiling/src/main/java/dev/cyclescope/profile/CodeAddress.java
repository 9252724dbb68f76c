package dev.cyclescope.profile;

import dev.cyclescope.symbols.Location;
import dev.cyclescope.symbols.Mapping;
import dev.cyclescope.symbols.Symbol;

/// A place in code that stays the same from one process to the next.
///
/// @param offset from the start of the function; without a symbol, of the file; and without a file, the address
public record CodeAddress(Frame frame, long offset) {
    static CodeAddress of(Location location, long address) {
        Symbol symbol = location.symbol();
        Mapping mapping = location.mapping();
        return new CodeAddress(
                Frame.of(location),
                symbol != null ? address - symbol.start() : mapping != null ? mapping.offsetOf(address) : address);
    }

    @Override
    public String toString() {
        return frame.label() + "+0x" + Long.toHexString(offset);
    }
}

package dev.cyclescope.flow;

import java.util.List;

/// The executable memory of a process. Decoders read it from many threads, and expect it not to change.
public interface CodeSpace {
    /// Copies what is at `address`, as much as is at hand and fits.
    ///
    /// @return the number of bytes, which is 0 only if nothing is known there
    int read(long address, byte[] destination);

    /// Never fails: code without a name belongs to a function that says so.
    TracedFunction functionAt(long address);

    /// Whether an address filter kept this address out of the trace.
    default boolean isFilteredOut(long address) {
        return false;
    }

    /// Which of the files that were needed so far could not be used.
    default List<String> warnings() {
        return List.of();
    }
}

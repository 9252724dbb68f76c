package dev.cyclescope.symbols;

import org.jspecify.annotations.Nullable;

/// What was at an address.
///
/// @param since with `until`, which is excluded, the times at which the same answer holds in any address space of the
///     same [AddressSpace#generation]
public record Location(@Nullable Mapping mapping, @Nullable Symbol symbol, long since, long until) {
    public static final String UNKNOWN = "[unknown]";

    public String symbolName() {
        return symbol == null ? UNKNOWN : symbol.name();
    }

    public String dsoName() {
        return mapping == null ? UNKNOWN : mapping.image().name();
    }
}

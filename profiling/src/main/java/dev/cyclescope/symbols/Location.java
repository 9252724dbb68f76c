package dev.cyclescope.symbols;

import org.jspecify.annotations.Nullable;

/// What was at an address.
///
/// @param from with `to`, which is excluded, addresses around it that have the same answer
/// @param since with `until`, which is excluded, the times at which the same answer holds in any address space of the
///     same [AddressSpace#generation]
public record Location(@Nullable Mapping mapping, @Nullable Symbol symbol, long from, long to, long since, long until) {
    public static final String UNKNOWN = "[unknown]";

    /// What holds for as long as the mapping does.
    static Location lasting(Mapping mapping, @Nullable Symbol symbol, long from, long to) {
        return new Location(
                mapping,
                symbol,
                Ranges.less(from, mapping.start()) ? mapping.start() : from,
                Ranges.less(mapping.end(), to) ? mapping.end() : to,
                mapping.since(),
                Long.MAX_VALUE);
    }

    static Location lasting(Mapping mapping, @Nullable Symbol symbol, long address) {
        return lasting(mapping, symbol, address, address + 1);
    }

    public String symbolName() {
        return symbol == null ? UNKNOWN : symbol.name();
    }

    public String dsoName() {
        return mapping == null ? UNKNOWN : mapping.image().name();
    }
}

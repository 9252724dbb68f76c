package dev.cyclescope.internal.linux;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Optional;

/// The C++ runtime library, where it is installed.
public final class CxxRuntime {
    /// `char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status)`
    private static final Optional<MemorySegment> DEMANGLE = find();

    private static final MemorySegment FREE = Libc.function("free");

    private CxxRuntime() {}

    private static Optional<MemorySegment> find() {
        try {
            return SymbolLookup.libraryLookup("libstdc++.so.6", Arena.global()).find("__cxa_demangle");
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /// The declaration that a mangled name stands for; nothing if it is not one, or there is no library.
    public static Optional<String> demangle(String name) {
        try (var arena = Arena.ofConfined()) {
            long text = DEMANGLE.isEmpty()
                    ? 0
                    : Libc.call(DEMANGLE.get(), arena.allocateFrom(name).address());
            if (text == 0) {
                return Optional.empty();
            }
            String declaration = Memory.getString(text);
            Libc.call(FREE, text);
            return Optional.of(declaration);
        }
    }
}

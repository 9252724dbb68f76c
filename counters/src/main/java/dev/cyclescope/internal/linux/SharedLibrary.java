package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.CyclescopeException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.nio.file.Path;

/// The dynamic loader. `SymbolLookup` binds lazily and locally, and drops the loader's reason for a failure.
public final class SharedLibrary {
    private static final int RTLD_NOW_GLOBAL = 2 | 0x100;
    private static final int RTLD_DL_SYMENT = 1;
    private static final int DL_INFO_WORDS = 4;
    private static final int SYMBOL_INFO = 4;
    private static final int STT_OBJECT = 1;

    private SharedLibrary() {}

    public static long findFunction(Path library, String symbol) {
        // Looked up first, since any later use of the loader clears its message.
        MemorySegment dlerror = Libc.function("dlerror");
        try (var arena = Arena.ofConfined()) {
            var charset = Charset.forName(System.getProperty("native.encoding"));
            long path = arena.allocateFrom(library.toAbsolutePath().toString(), charset)
                    .address();
            long handle = Libc.call("dlopen", path, RTLD_NOW_GLOBAL);
            if (handle == 0) {
                throw new CyclescopeException("cannot load " + Memory.getString(Libc.call(dlerror))
                        + "; build the library with: gcc -O2 -shared -fPIC, linked with whatever it uses");
            }
            long address = Libc.call("dlsym", handle, arena.allocateFrom(symbol).address());
            if (address == 0) {
                throw new CyclescopeException(library + " has no symbol '" + symbol
                        + "'; it must not be static, and in C++ must be extern \"C\" (nm -D lists the symbols)");
            }
            if (isVariable(address, arena)) {
                throw new CyclescopeException("'" + symbol + "' in " + library + " is a variable; name a function");
            }
            return address;
        }
    }

    private static boolean isVariable(long address, Arena arena) {
        long entry = arena.allocate(JAVA_LONG).address();
        Libc.call("dladdr1", address, arena.allocate(JAVA_LONG, DL_INFO_WORDS).address(), entry, RTLD_DL_SYMENT);
        return Memory.getLong(entry) != 0 && (Memory.getByte(Memory.getLong(entry) + SYMBOL_INFO) & 0xF) == STT_OBJECT;
    }

    public static void call(long function) {
        Libc.call(MemorySegment.ofAddress(function));
    }
}

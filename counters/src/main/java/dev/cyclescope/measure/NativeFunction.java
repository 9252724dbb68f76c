package dev.cyclescope.measure;

import dev.cyclescope.internal.linux.SharedLibrary;
import java.nio.file.Path;

/// A C function `void f(void)` in a shared library, which stays loaded for the life of the JVM.
public final class NativeFunction {
    private final long address;

    private NativeFunction(long address) {
        this.address = address;
    }

    /// Loads the library with its symbols global, as MPI's plug-ins need.
    ///
    /// @throws dev.cyclescope.CyclescopeException if it does not load or has no such function
    public static NativeFunction find(Path library, String symbol) {
        return new NativeFunction(SharedLibrary.findFunction(library, symbol));
    }

    /// Calls it once, untimed.
    public void call() {
        SharedLibrary.call(address);
    }

    long address() {
        return address;
    }
}

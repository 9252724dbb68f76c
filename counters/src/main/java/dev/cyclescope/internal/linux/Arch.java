package dev.cyclescope.internal.linux;

import dev.cyclescope.CyclescopeException;

/// The instruction sets on which cyclescope can count.
public enum Arch {
    X86_64,
    ARM64;

    /// This machine's, or a clear failure where nothing can be counted.
    public static Arch current() {
        String system = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        return switch (system) {
            case "Linux on amd64" -> X86_64;
            case "Linux on aarch64" -> ARM64;
            default -> throw new CyclescopeException("counting needs Linux on x86-64 or arm64; this is " + system);
        };
    }
}

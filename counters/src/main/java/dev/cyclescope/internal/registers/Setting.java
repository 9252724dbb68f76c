package dev.cyclescope.internal.registers;

import dev.cyclescope.registers.Register;

/// The value of some bits of a register.
public record Setting(Register register, long mask, long value) {
    static final long WHOLE = -1;

    static Setting whole(Register register, long value) {
        return new Setting(register, WHOLE, value);
    }

    boolean holds(Bus bus) {
        return (bus.read(register) & mask) == value;
    }

    /// The same bits as they are now.
    Setting present(Bus bus) {
        return new Setting(register, mask, bus.read(register) & mask);
    }

    /// The register's whole value, with the other bits as in `before`.
    long over(long before) {
        return (before & ~mask) | value;
    }

    static String describe(Register register) {
        return "0x" + Long.toHexString(register.address()) + " of " + register.place();
    }
}

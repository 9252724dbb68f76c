package dev.cyclescope.internal.registers;

import dev.cyclescope.registers.Register;
import java.util.List;

/// Reads and writes registers. A failure is a [CyclescopeException] with its cause and fix.
public interface Bus extends AutoCloseable {
    long read(Register register);

    void write(Register register, long value);

    /// What had to be assumed.
    default List<String> notes() {
        return List.of();
    }

    @Override
    default void close() {}
}

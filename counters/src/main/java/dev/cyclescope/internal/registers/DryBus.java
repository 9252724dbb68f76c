package dev.cyclescope.internal.registers;

import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.Register;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Remembers writes in place of making them. Where the device is out of reach, its registers are taken to be 0.
final class DryBus implements Bus {
    private final Bus real;
    private final Map<Register, Long> written = new HashMap<>();
    private final Map<Refusal.Kind, String> notes = new LinkedHashMap<>();

    DryBus(Bus real) {
        this.real = real;
    }

    @Override
    public long read(Register register) {
        try {
            return written.containsKey(register) ? written.get(register) : real.read(register);
        } catch (RefusedException refused) {
            Refusal refusal = refused.refusal();
            if (refusal.kind() != Refusal.Kind.NO_DRIVER && refusal.kind() != Refusal.Kind.NEEDS_ROOT) {
                throw refused;
            }
            notes.putIfAbsent(refusal.kind(), "Registers are taken to be 0, since " + refusal.cause());
            return 0;
        }
    }

    @Override
    public void write(Register register, long value) {
        written.put(register, value);
    }

    @Override
    public List<String> notes() {
        return List.copyOf(notes.values());
    }

    @Override
    public void close() {
        real.close();
    }
}

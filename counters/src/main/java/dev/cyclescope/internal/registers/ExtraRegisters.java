package dev.cyclescope.internal.registers;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.internal.events.Core;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.Register;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Shares out one Intel CPU's offcore response and front-end registers, which hold an event's `config1`.
final class ExtraRegisters {
    private static final long OFFCORE_0 = 0x1A6;
    private static final long OFFCORE_1 = 0x1A7;
    private static final long FRONTEND = 0x3F7;

    /// The register that each event code uses.
    private static final Map<Long, Long> REGISTERS = Map.of(
            0x01B7L, OFFCORE_0, 0x012AL, OFFCORE_0, 0x01BBL, OFFCORE_1, 0x02B7L, OFFCORE_1, 0x012BL, OFFCORE_1, 0x01C6L,
            FRONTEND, 0x03C6L, FRONTEND, 0x40ADL, FRONTEND, 0x04C2L, FRONTEND);

    /// An event under the code that goes with its register.
    record Served(CoreEvent event, Optional<Setting> extra) {}

    private final int cpu;
    private final List<Long> offcoreCodes;
    private final Map<Long, Long> values = new HashMap<>();

    /// @param busy the counters that others are using, whose registers may be shared and not changed
    ExtraRegisters(int cpu, @Nullable Core core, Bus bus, Collection<Counter> busy) {
        this.cpu = cpu;
        // Some of Knights Landing's responses work in only one of the two.
        offcoreCodes = switch (core) {
            case HSW, SKL -> List.of(0x01B7L, 0x01BBL);
            case GLC, SPR -> List.of(0x012AL, 0x012BL);
            case GRT -> List.of(0x01B7L, 0x02B7L);
            case null, default -> List.of();
        };
        for (Counter counter : busy) {
            if (!counter.isFixed()) {
                of(bus.read(counter.control()), counter.control(), bus)
                        .ifPresent(used -> values.put(used.register().address(), used.value()));
            }
        }
    }

    /// The extra register that a selector uses, with its value. A model without the register has other uses for the
    /// code.
    static Optional<Setting> of(long selector, Register beside, Bus bus) {
        try {
            return Optional.ofNullable(REGISTERS.get(selector & 0xFFFF))
                    .map(beside::at)
                    .map(register -> Setting.whole(register, bus.read(register)));
        } catch (RefusedException _) {
            return Optional.empty();
        }
    }

    Served serve(CoreEvent event) {
        long wanted = event.encoding().config1();
        if (wanted == 0) {
            return new Served(event, Optional.empty());
        }
        if (!REGISTERS.containsKey(event.code())) {
            throw Setup.unsupported(
                    event.event(),
                    "its extra value, such as a load latency, works only with PEBS",
                    "sample it with: cyclescope record");
        }
        List<Long> codes = offcoreCodes.contains(event.code()) ? offcoreCodes : List.of(event.code());
        for (long code : codes) {
            long address = requireNonNull(REGISTERS.get(code));
            if (values.computeIfAbsent(address, _ -> wanted) == wanted) {
                return new Served(
                        event.withCode(code), Optional.of(Setting.whole(new Register.OfCpu(cpu, address), wanted)));
            }
        }
        throw new RefusedException(
                event.event().name(),
                new Refusal(
                        Refusal.Kind.TOO_MANY_EVENTS,
                        "other events on CPU " + cpu + " need other values in its offcore or front-end registers",
                        "count fewer such events at once"));
    }
}

package dev.cyclescope.internal.registers;

import dev.cyclescope.registers.PmuState;
import dev.cyclescope.registers.Register;
import dev.cyclescope.registers.RegisterValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/// Reads and decodes the state of CPUs' counters.
public final class Inspection {
    private static final List<String> FIXED_EVENTS = List.of(
            "INST_RETIRED.ANY",
            "CPU_CLK_UNHALTED.THREAD",
            "CPU_CLK_UNHALTED.REF_TSC",
            "TOPDOWN.SLOTS",
            "TOPDOWN_BAD_SPECULATION.ALL",
            "TOPDOWN_FE_BOUND.ALL",
            "TOPDOWN_RETIRING.ALL");

    private final Host host;
    private final Bus bus;
    private final MsrNames names;
    private final Users users;

    public Inspection(Host host, Bus bus) {
        this.host = host;
        this.bus = bus;
        this.names = new MsrNames(host);
        this.users = new Users(host, bus);
    }

    public PmuState state(int cpu) {
        CorePmu pmu = host.machine().pmu(cpu);
        List<Counter> all = pmu.counters(cpu);
        Map<Counter, PmuState.User> held = users.of(all);
        long enabled = pmu.globalControl(cpu).map(bus::read).orElse(Setting.WHOLE);
        long overflowed = pmu.overflowStatus(cpu).map(bus::read).orElse(0L);
        List<PmuState.Counter> counters = all.stream()
                .map(counter -> new PmuState.Counter(
                        counter.name(),
                        counter.isFixed() ? fixedControl(cpu, counter) : selector(cpu, pmu, counter),
                        bus.read(counter.count()),
                        counter.widthBits(),
                        held.containsKey(counter) && (enabled & counter.globalBit()) != 0,
                        (overflowed & counter.globalBit()) != 0,
                        held.getOrDefault(counter, PmuState.User.NONE)))
                .toList();
        Optional<Register> fixed =
                all.stream().filter(Counter::isFixed).map(Counter::control).findFirst();
        List<RegisterValue> controls = Stream.of(fixed, pmu.globalControl(cpu), pmu.overflowStatus(cpu))
                .flatMap(Optional::stream)
                .map(register -> names.decode(new Register.OfCpu(cpu, register.address()), bus.read(register), 0))
                .toList();
        return new PmuState(cpu, host.machine().coreType(cpu), pmu.version(), counters, controls);
    }

    private RegisterValue selector(int cpu, CorePmu pmu, Counter counter) {
        var register = new Register.OfCpu(cpu, counter.control().address());
        long value = bus.read(register);
        long extra = pmu.intel()
                ? ExtraRegisters.of(value, register, bus).map(Setting::value).orElse(0L)
                : 0;
        return names.decode(register, value, extra);
    }

    private RegisterValue fixedControl(int cpu, Counter counter) {
        var register = new Register.OfCpu(cpu, counter.control().address());
        long value = bus.read(register);
        RegisterValue whole = names.decode(register, value, 0);
        String prefix = counter.name() + ".";
        var fields = new LinkedHashMap<String, Long>();
        whole.fields().forEach((field, bit) -> {
            if (field.startsWith(prefix)) {
                fields.put(field.substring(prefix.length()), bit);
            }
        });
        int n = Long.numberOfTrailingZeros(counter.controlMask()) / CorePmu.FIXED_CONTROL_BITS;
        List<String> events = FIXED_EVENTS.stream().skip(n).limit(1).toList();
        return new RegisterValue(
                register, whole.name(), Long.compress(value, counter.controlMask()), fields, 0, events);
    }
}

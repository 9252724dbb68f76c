package dev.cyclescope.internal.registers;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.registers.Register;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Finds the boxes of an uncore unit.
final class Boxes {
    private static final String HOST_BRIDGE = "0000:00:00.0";
    private static final long WINDOW_ENABLED = 1;
    private static final long PAGE_MASK = -4096;

    /// The usual address, for a machine that is only described.
    private static final long USUAL_WINDOW = 0xFED10000L;

    /// @param base its register at offset 0
    record Box(String name, Register base) {
        Register at(long offset) {
            return base.at(base.address() + offset);
        }
    }

    private final Machine machine;
    private final Bus bus;
    private final @Nullable PciDevices devices;

    Boxes(Machine machine, Bus bus) {
        this.machine = machine;
        this.bus = bus;
        this.devices =
                machine.kernel().map(kernel -> new PciDevices(kernel, bus)).orElse(null);
    }

    /// Those in the socket of `cpu`. A machine that is only described has one box of those that must be counted.
    List<Box> of(UncoreUnit unit, int cpu) {
        int socket = machine.socket(cpu);
        var boxes = new ArrayList<Box>();
        BiConsumer<Integer, Register> add =
                (n, base) -> boxes.add(new Box("S" + socket + " " + unit.name() + "_" + n, base));
        switch (unit.route()) {
            case UncoreUnit.ByMsr route ->
                IntStream.range(0, count(route, socket))
                        .forEach(n -> add.accept(n, new Register.OfCpu(cpu, route.first() + n * route.stride())));
            case UncoreUnit.ByPci route -> {
                List<String> places = route.devices().keySet().stream().sorted().toList();
                for (String place : places) {
                    int id = requireNonNull(route.devices().get(place));
                    Optional<String> device =
                            devices == null ? Optional.of("BUS:" + place) : devices.find(socket, id, place);
                    device.ifPresent(found -> add.accept(places.indexOf(place), new Register.OfPci(found, 0)));
                }
            }
            case UncoreUnit.ByMemory route ->
                window(route).ifPresent(base -> add.accept(0, new Register.OfMemory(base)));
        }
        return boxes;
    }

    private int count(UncoreUnit.ByMsr route, int socket) {
        return devices == null
                ? 1
                : devices.find(socket, route.countingDevice(), "")
                        .map(device -> bus.read(new Register.OfPci(device, route.countingOffset())))
                        .map(present -> Long.bitCount(present & route.countingMask()))
                        .orElse(0);
    }

    private OptionalLong window(UncoreUnit.ByMemory route) {
        if (devices == null) {
            return OptionalLong.of(USUAL_WINDOW);
        }
        // A guest's host bridge is another chip, whatever its processor is called.
        if (machine.isGuest() || !devices.isIntels(HOST_BRIDGE)) {
            return OptionalLong.empty();
        }
        long base = bus.read(new Register.OfPci(HOST_BRIDGE, route.baseOffset()))
                | bus.read(new Register.OfPci(HOST_BRIDGE, (long) route.baseOffset() + Integer.BYTES)) << Integer.SIZE;
        return (base & WINDOW_ENABLED) == 0 ? OptionalLong.empty() : OptionalLong.of(base & PAGE_MASK);
    }
}

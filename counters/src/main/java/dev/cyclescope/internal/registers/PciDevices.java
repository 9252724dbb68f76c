package dev.cyclescope.internal.registers;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.registers.Register;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Intel's PCI devices on a machine, and the socket of each on Skylake-SP.
final class PciDevices {
    static final String FOLDER = "/sys/bus/pci/devices/";

    private static final String INTEL = "0x8086";
    private static final int SOCKET_CONTROLLER = 0x2014;
    private static final int NODE_ID = 0xC0;
    private static final int NODE_MAP = 0xD4;
    private static final int NODE_BITS = 3;
    private static final int MOST_SOCKETS = 8;

    /// By address, such as `0000:3a:0a.2`, and so in the order of their buses.
    private final TreeMap<String, Integer> ids = new TreeMap<>();

    private final Bus bus;

    PciDevices(Kernel kernel, Bus bus) {
        this.bus = bus;
        for (String device : kernel.list(FOLDER)) {
            if (kernel.text(FOLDER + device + "/vendor").equals(Optional.of(INTEL))) {
                kernel.text(FOLDER + device + "/device").ifPresent(id -> ids.put(device, Integer.decode(id)));
            }
        }
    }

    boolean isIntels(String device) {
        return ids.containsKey(device);
    }

    /// @param place the device and function, such as `0a.2`; empty for any
    Optional<String> find(int socket, int id, String place) {
        return withId(id)
                .filter(device -> device.endsWith(place) && socket(device) == socket)
                .findFirst();
    }

    private Stream<String> withId(int id) {
        return ids.entrySet().stream().filter(device -> device.getValue() == id).map(Map.Entry::getKey);
    }

    /// A socket's buses begin with that of its controller, which knows its node and the node of each socket.
    private int socket(String device) {
        return withId(SOCKET_CONTROLLER)
                .filter(controller -> controller.compareTo(device.substring(0, device.lastIndexOf(':')) + ";") < 0)
                .max(Comparator.naturalOrder())
                .map(controller -> {
                    long node = bus.read(new Register.OfPci(controller, NODE_ID)) & 7;
                    long nodes = bus.read(new Register.OfPci(controller, NODE_MAP));
                    return IntStream.range(0, MOST_SOCKETS)
                            .filter(socket -> (nodes >> (NODE_BITS * socket) & 7) == node)
                            .findFirst()
                            .orElse(-1);
                })
                .orElse(-1);
    }
}

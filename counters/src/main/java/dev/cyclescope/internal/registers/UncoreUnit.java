package dev.cyclescope.internal.registers;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.NamedEvent;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// A kind of uncore box, and where its registers are. Addresses hold for the listed models and no others.
///
/// @param name as the kernel calls its PMUs, without their numbers
/// @param models Intel's, of family 6
/// @param events those that need no vendor list
/// @param mostPerSecond no counter of it can rise faster
record UncoreUnit(
        String name, Set<Integer> models, Route route, Layout layout, List<NamedEvent> events, double mostPerSecond) {
    /// How the boxes are found and reached.
    sealed interface Route {}

    /// Box `n` is at `first + n * stride`. There are as many as a PCI register has bits set within a mask.
    record ByMsr(long first, long stride, int countingDevice, int countingOffset, long countingMask) implements Route {}

    /// Each box is a device, known by its id together with its place on the bus, such as `0a.2`.
    record ByPci(Map<String, Integer> devices) implements Route {}

    /// One box, whose physical address the host bridge holds at that offset.
    record ByMemory(int baseOffset) implements Route {}

    /// Offsets within a box.
    sealed interface Layout {}

    /// @param fixedControl that of the counter of the box's clock; 0 if there is none
    /// @param filter the first of two registers for the halves of `config1`; 0 if there are none
    /// @param filteredEvents the events that obey the filter even when it is 0
    /// @param onFirstCounter the events that only counter 0 can count
    record Programmable(
            int boxControl,
            int counters,
            int firstControl,
            int controlStride,
            int firstCount,
            int countStride,
            int fixedControl,
            int fixedCount,
            int filter,
            Set<Long> filteredEvents,
            Set<Long> onFirstCounter)
            implements Layout {}

    /// Counters of 32 bits that always run, by their event codes.
    record FreeRunning(Map<Long, Integer> offsets) implements Layout {}

    private static final Set<Integer> SKYLAKE_SP = Set.of(0x55);
    private static final Set<Integer> SANDY_BRIDGE_TO_COFFEE_LAKE =
            Set.of(0x2A, 0x3A, 0x3C, 0x3D, 0x45, 0x46, 0x47, 0x4E, 0x5E, 0x8E, 0x9E);

    /// An occupancy of 255 in each cycle at 3 GHz.
    private static final double SERVER_RATE = 255 * 3e9;

    /// Lines of 64 bytes at 70 GB/s, which is more than two channels of DDR4 carry.
    private static final double CLIENT_RATE = 70e9 / 64;

    private static final double MIB_PER_LINE = 64.0 / (1 << 20);
    private static final String CHA = "uncore_cha";
    private static final String IMC = "uncore_imc";

    private static final List<UncoreUnit> ALL = List.of(
            new UncoreUnit(
                    CHA,
                    SKYLAKE_SP,
                    new ByMsr(0xE00, 0x10, 0x2083, 0x9C, 0xFFF_FFFF),
                    new Programmable(
                            0, 4, 1, 1, 8, 1, 0, 0, 5, Set.of(0x34L, 0x35L, 0x36L, 0x38L), Set.of(0x11L, 0x36L)),
                    List.of(
                            event(CHA, "UNC_CHA_CLOCKTICKS", "event=0x00", "Cycles of the uncore's clock"),
                            event(
                                    CHA,
                                    "UNC_CHA_REQUESTS.READS",
                                    "event=0x50,umask=0x03",
                                    "Reads sent to this home agent"),
                            event(
                                    CHA,
                                    "UNC_CHA_REQUESTS.WRITES",
                                    "event=0x50,umask=0x0c",
                                    "Writes sent to this home agent")),
                    SERVER_RATE),
            new UncoreUnit(
                    IMC,
                    SKYLAKE_SP,
                    new ByPci(Map.of(
                            "0a.2", 0x2042, "0a.6", 0x2046, "0b.2", 0x204A, "0c.2", 0x2042, "0c.6", 0x2046, "0d.2",
                            0x204A)),
                    new Programmable(0xF4, 4, 0xD8, 4, 0xA0, 8, 0xF0, 0xD0, 0, Set.of(), Set.of()),
                    List.of(
                            lines("cas_count_read", "event=0x04,umask=0x03", "Reads from DRAM"),
                            lines("cas_count_write", "event=0x04,umask=0x0c", "Writes to DRAM"),
                            event(IMC, "UNC_M_CAS_COUNT.RD", "event=0x04,umask=0x03", "Reads of 64 bytes from DRAM"),
                            event(IMC, "UNC_M_CAS_COUNT.WR", "event=0x04,umask=0x0c", "Writes of 64 bytes to DRAM"),
                            event(IMC, "clockticks", "event=0xff", "Cycles of the memory clock")),
                    SERVER_RATE),
            new UncoreUnit(
                    IMC,
                    SANDY_BRIDGE_TO_COFFEE_LAKE,
                    new ByMemory(0x48),
                    new FreeRunning(Map.of(1L, 0x5050, 2L, 0x5054, 3L, 0x5040, 4L, 0x5044, 5L, 0x5048)),
                    List.of(
                            lines("data_reads", "event=0x01", "Reads from DRAM"),
                            lines("data_writes", "event=0x02", "Writes to DRAM"),
                            lines("gt_requests", "event=0x03", "Requests from the graphics unit"),
                            lines("ia_requests", "event=0x04", "Requests from the cores"),
                            lines("io_requests", "event=0x05", "Requests from devices")),
                    CLIENT_RATE));

    private static NamedEvent event(String unit, String name, String terms, String description) {
        return new NamedEvent(name, NamedEvent.Kind.VENDOR, unit, terms, description);
    }

    private static NamedEvent lines(String name, String terms, String description) {
        return new NamedEvent(
                name,
                NamedEvent.Kind.VENDOR,
                IMC,
                terms,
                description,
                "",
                "",
                NamedEvent.Precise.UNKNOWN,
                MIB_PER_LINE,
                "MiB");
    }

    static List<UncoreUnit> of(CpuId cpu) {
        return ALL.stream()
                .filter(unit -> cpu.isIntel() && cpu.family() == 6 && unit.models.contains(cpu.model()))
                .toList();
    }
}

package dev.cyclescope.internal.events;

import dev.cyclescope.events.CpuId;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/// The x86 cores that the built-in table knows.
public enum Core {
    HSW("Haswell", "Intel-6-3C", "0-7"),
    SKL("Skylake", "Intel-6-5E", "0-7"),
    KNL("Knights Landing", "Intel-6-57", "0-1"),
    GLC("Alder Lake P-cores", "Intel-6-97", "0-7"),
    GRT("Alder Lake E-cores", "Intel-6-97", "0-5"),
    SPR("Sapphire Rapids", "Intel-6-8F", "0-7"),
    ZEN4("Zen 4", "AMD-25-11", "0-5"),
    ZEN5("Zen 5", "AMD-26-2", "0-5");

    final String title;
    final String generalCounters;
    private final String example;

    Core(String title, String example, String generalCounters) {
        this.example = example;
        this.title = title;
        this.generalCounters = generalCounters;
    }

    /// A processor's cores by the names of their PMUs, performance cores first; none if the table lacks it.
    public static SequencedMap<String, Core> of(CpuId cpu) {
        var cores = new LinkedHashMap<String, Core>();
        int model = cpu.model();
        if (cpu.isIntel() && cpu.family() == 6) {
            switch (model) {
                case 0x3C, 0x3F, 0x45, 0x46 -> cores.put("cpu", HSW);
                case 0x4E, 0x55, 0x5E, 0x8E, 0x9E, 0xA5, 0xA6 -> cores.put("cpu", SKL);
                case 0x57, 0x85 -> cores.put("cpu", KNL);
                case 0x8F, 0xCF -> cores.put("cpu", SPR);
                case 0xBE -> cores.put("cpu", GRT);
                case 0x97, 0x9A, 0xB7, 0xBA, 0xBF -> {
                    cores.put("cpu_core", GLC);
                    cores.put("cpu_atom", GRT);
                }
                default -> {}
            }
        } else if (cpu.isAmd() && cpu.family() == 25 && (model >> 4 == 1 || model >= 0x60)) {
            cores.put("cpu", ZEN4);
        } else if (cpu.isAmd() && cpu.family() == 26 && (model < 0x50 || (model >= 0x60 && model < 0x80))) {
            cores.put("cpu", ZEN5);
        }
        return cores;
    }

    /// A processor that has such cores.
    CpuId example() {
        return CpuId.parse(example);
    }

    /// With SMT on, the siblings of these cores have four counters each.
    String withSmt(String counters) {
        return (this == HSW || this == SKL) && counters.equals(generalCounters) ? "0-3" : counters;
    }
}

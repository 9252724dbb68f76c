package dev.cyclescope.pt;

import dev.cyclescope.CyclescopeException;

/// What a decoder must know of the processor and of how it was set up. A perf.data file holds all of it.
/// A number that is not known is 0.
///
/// @param family the processor's family and `model`, which decide the errata
/// @param mtcPeriod an MTC packet is due every 2^mtcPeriod crystal ticks
/// @param tscTicks the TSC ticks this often for each `crystalTicks`: EBX and EAX of CPUID leaf 0x15
/// @param nominalRatio the TSC's frequency in units of 100 MHz
public record PtConfig(int family, int model, int mtcPeriod, long tscTicks, long crystalTicks, int nominalRatio) {
    public static final PtConfig UNKNOWN = new PtConfig(0, 0, 0, 0, 0, 0);

    public PtConfig {
        if (mtcPeriod >>> 4 != 0 || nominalRatio >>> 8 != 0 || (tscTicks | crystalTicks) >>> 32 != 0) {
            throw new CyclescopeException(
                    "no processor has MTC period %d (0 to 15), nominal ratio %d (0 to 255) and TSC ratio %d/%d"
                            .formatted(mtcPeriod, nominalRatio, tscTicks, crystalTicks));
        }
    }

    public PtConfig withCpu(int family, int model) {
        return new PtConfig(family, model, mtcPeriod, tscTicks, crystalTicks, nominalRatio);
    }

    public PtConfig withClocks(int mtcPeriod, long tscTicks, long crystalTicks, int nominalRatio) {
        return new PtConfig(family, model, mtcPeriod, tscTicks, crystalTicks, nominalRatio);
    }
}

package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.pt.PtConfig;

/// Works out the TSC from timing packets. Each kind refines the one before it:
///
///     TSC, TMA   the counter itself, and how far it is past a tick of the crystal
///     MTC        whole ticks of the crystal since then
///     CYC        core cycles since either, at the rate last seen between two MTCs, two TSCs, or in a CBR
///
/// An estimate from cycles can overshoot, so the result may step back. [Replay] hides that.
public final class TraceClock {
    private static final int FRACTION_BITS = 24;
    private static final int TMA_CRYSTAL_BITS = 16;
    private static final int CYC_WRAP_CYCLES = 4096;
    private static final int LAST_PERIOD_TO_SHOW_A_LOST_WRAP = 9;

    private final PtConfig config;
    private final boolean psbDropsCyc;
    private final long mtcMask;

    private boolean hasTsc;
    private boolean awaitsTma;
    /// The TSC when the crystal read `crystal`, of which `crystalMask` shows the known bits.
    private long crystalTsc;

    private long crystalTicksSince;
    private long crystal;
    private long crystalMask;

    /// The last exact time, and the fixed-point ticks that cycles have added to it.
    private long exact;

    private long estimate;
    /// Fixed-point ticks that MTCs have counted since the last CYC, which will count them again.
    private long overlap;

    private long ticksPerCycle;
    /// From the last CBR, or 0.
    private long statedTicksPerCycle;

    private long cycles;
    private long cyclesAtExact;
    private long cyclesAtTsc = -1;
    private long cyclesAtMtc = -1;
    private long lastTsc;
    private long calibrationCrystal;
    private boolean inHeader;
    private boolean stopped;
    private boolean firstMtcAfterPsb;

    public TraceClock(PtConfig config) {
        this.config = config;
        psbDropsCyc = Erratum.SKL168.affects(config);
        mtcMask = (0x100L << config.mtcPeriod()) - 1;
    }

    /// Without it, [#tsc] counts from the start of the trace.
    public boolean hasTsc() {
        return hasTsc;
    }

    public long tsc() {
        return exact + (estimate >> FRACTION_BITS);
    }

    /// The TSC, or [FlowSink#NO_TIME].
    long now() {
        return hasTsc ? tsc() : FlowSink.NO_TIME;
    }

    /// Takes any packet, and returns whether it moved the clock.
    public boolean observe(PacketReader packet) {
        long before = tsc();
        switch (packet.kind()) {
            case TSC -> setTsc(packet.payload());
            case TMA -> align(packet.payload(), packet.detail());
            case MTC -> addMtc((int) packet.payload());
            case CYC -> addCycles(packet.payload());
            case CBR -> setRatio(packet.payload());
            case PSB -> inHeader = firstMtcAfterPsb = true;
            case PSBEND -> inHeader = false;
            case TIP_PGD -> stopped = true;
            case TIP_PGE -> stopped = false;
            case OVF, BAD -> {
                inHeader = false;
                cyclesAtTsc = cyclesAtMtc = -1;
                // What was lost may have changed the rate, so only the processor's own word for it is kept.
                ticksPerCycle = statedTicksPerCycle;
            }
            default -> {}
        }
        return tsc() != before;
    }

    void addCycles(long count) {
        cycles += count;
        estimate += Math.max(0, count * ticksPerCycle - overlap);
        overlap = 0;
    }

    private void setTsc(long tsc) {
        // While tracing was off, or before a TSC outside PSB+, time may have passed in which no cycles were counted.
        if (stopped) {
            cyclesAtTsc = cyclesAtMtc = -1;
        }
        if (inHeader && cyclesAtMtc < 0 && cyclesAtTsc >= 0 && cycles > cyclesAtTsc && tsc > lastTsc) {
            ticksPerCycle = ((tsc - lastTsc) << FRACTION_BITS) / (cycles - cyclesAtTsc);
        }
        cyclesAtTsc = cyclesAtExact = cycles;
        exact = lastTsc = tsc;
        estimate = overlap = 0;
        hasTsc = awaitsTma = true;
    }

    private void align(long crystalNow, int fastCounter) {
        if (awaitsTma) {
            awaitsTma = false;
            crystalTsc = lastTsc - fastCounter;
            crystalTicksSince = 0;
            crystalMask = mtcMask & ((1L << TMA_CRYSTAL_BITS) - 1);
            crystal = crystalNow;
        }
    }

    private void addMtc(int payload) {
        if (config.crystalTicks() == 0 || config.tscTicks() == 0) {
            return;
        }
        long crystalNow = (long) payload << config.mtcPeriod();
        calibrate(crystalNow);
        if (awaitsTma) {
            return;
        }
        if (crystalMask == 0) {
            crystalTsc = tsc();
        }
        crystalTicksSince += (crystalNow - crystal) & crystalMask;
        crystal = crystalNow;
        crystalMask = mtcMask;
        long before = exact;
        exact = crystalTsc + ticks(crystalTicksSince);
        overlap = cycles == cyclesAtExact && before != lastTsc ? overlap + ((exact - before) << FRACTION_BITS) : 0;
        estimate = 0;
        cyclesAtExact = cycles;
    }

    private long ticks(long crystalTicks) {
        return crystalTicks * config.tscTicks() / config.crystalTicks();
    }

    private void calibrate(long crystalNow) {
        boolean suspect = psbDropsCyc && firstMtcAfterPsb;
        firstMtcAfterPsb = false;
        if (cycles == cyclesAtMtc) {
            return;
        }
        long period = (crystalNow - calibrationCrystal) & mtcMask;
        long elapsed = ticks(period) << FRACTION_BITS;
        long counted = cycles - cyclesAtMtc;
        if (cyclesAtMtc >= 0 && counted > 0 && !(suspect && lostCyc(period, elapsed, counted))) {
            ticksPerCycle = Math.ceilDiv(elapsed, counted);
        }
        cyclesAtMtc = cycles;
        calibrationCrystal = crystalNow;
    }

    /// SKL168: either an MTC is missing too, or the cycles fall short by nearly a whole wrap of their counter.
    private boolean lostCyc(long period, long elapsed, long counted) {
        return period > 1L << config.mtcPeriod()
                || (config.mtcPeriod() <= LAST_PERIOD_TO_SHOW_A_LOST_WRAP
                        && ticksPerCycle != 0
                        && ticksPerCycle * (counted + CYC_WRAP_CYCLES * 15 / 16) < elapsed);
    }

    private void setRatio(long coreRatio) {
        if (!inHeader) {
            ticksPerCycle = statedTicksPerCycle = 0;
            cyclesAtTsc = cyclesAtMtc = -1;
        }
        if (coreRatio != 0 && config.nominalRatio() != 0) {
            statedTicksPerCycle = Math.ceilDiv((long) config.nominalRatio() << FRACTION_BITS, coreRatio);
            ticksPerCycle = statedTicksPerCycle;
        }
    }
}

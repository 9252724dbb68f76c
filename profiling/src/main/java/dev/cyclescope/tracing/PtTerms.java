package dev.cyclescope.tracing;

import dev.cyclescope.internal.cpu.Cpuid;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.TimeConversion;
import dev.cyclescope.tracing.TraceOptions.Timing;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/// The `config` of an Intel PT event, whose bits are those of IA32_RTIT_CTL, within what the processor can do.
final class PtTerms {
    private static final long PT = 1;
    private static final long CYC = 1 << 1;
    private static final long FUP_ON_PTW = 1 << 5;
    private static final long MTC = 1 << 9;
    private static final long TSC = 1 << 10;
    private static final long NORETCOMP = 1 << 11;
    private static final long PTW = 1 << 12;
    private static final long BRANCH = 1 << 13;
    private static final int MTC_PERIOD_SHIFT = 14;
    private static final int CYC_THRESH_SHIFT = 19;
    private static final int PSB_PERIOD_SHIFT = 24;
    /// perf's default for both periods.
    private static final int USUAL_PERIOD = 3;

    private static final int CRYSTAL_LEAF = 0x15;
    /// How perf says that threads have switch records of their own.
    private static final long TASK_SWITCH_RECORDS = 2;

    private final Pmu pmu;
    private final TraceOptions options;

    PtTerms(Pmu pmu, TraceOptions options) {
        this.pmu = pmu;
        this.options = options;
    }

    static boolean countsCycles(Kernel kernel) {
        return Pmu.named(kernel, "intel_pt")
                .flatMap(pmu -> pmu.text("caps/psb_cyc"))
                .equals(Optional.of("1"));
    }

    long capability(String name) {
        return pmu.text("caps/" + name)
                .map(hex -> Long.parseUnsignedLong(hex, 16))
                .orElse(0L);
    }

    private long bit(boolean wanted, long bit, String capability, String what) {
        if (wanted && capability(capability) == 0) {
            throw new Unavailable("this processor's PT has no " + what);
        }
        return wanted ? bit : 0;
    }

    long config() {
        boolean hasMtc = capability("mtc") != 0 || options.mtcPeriod.isPresent();
        Timing timing = options.timing.orElse(
                options.cycleThreshold.isPresent() ? Timing.CYCLES : hasMtc ? Timing.MTC : Timing.TSC);
        boolean cycles = timing == Timing.CYCLES;
        boolean ticks = timing == Timing.MTC || (cycles && hasMtc);
        if ((options.mtcPeriod.isPresent() && !ticks) || (options.cycleThreshold.isPresent() && !cycles)) {
            throw new Unavailable("that period or threshold is for finer timing than was chosen");
        }
        return PT
                | (options.branches ? BRANCH : 0)
                | (options.compressReturns ? 0 : NORETCOMP)
                | (timing == Timing.NONE ? 0 : TSC)
                | bit(ticks, MTC, "mtc", "MTC packets")
                | bit(cycles, CYC, "psb_cyc", "cycle counts")
                | bit(options.ptwrite, PTW, "ptwrite", "PTWRITE; PtWrite can emulate it")
                | (options.ptwriteAddresses ? FUP_ON_PTW : 0)
                | (ticks
                        ? choose("MTC period", options.mtcPeriod, USUAL_PERIOD, capability("mtc_periods"))
                                << MTC_PERIOD_SHIFT
                        : 0)
                | (cycles
                        ? choose("cycle threshold", options.cycleThreshold, 0, capability("cycle_thresholds") | 1)
                                << CYC_THRESH_SHIFT
                        : 0)
                | (choose(
                                "PSB period",
                                options.psbPeriod,
                                USUAL_PERIOD,
                                capability("psb_cyc") == 0 ? 1 : capability("psb_periods") | 1)
                        << PSB_PERIOD_SHIFT);
    }

    /// @param usual is taken if it is allowed, else the nearest below, else the least
    private static long choose(String what, OptionalInt wanted, int usual, long bitmap) {
        BitSet allowed = BitSet.valueOf(new long[] {bitmap});
        if (wanted.isEmpty()) {
            return Math.max(Math.max(0, allowed.nextSetBit(0)), allowed.previousSetBit(usual));
        }
        if (wanted.getAsInt() < 0 || !allowed.get(wanted.getAsInt())) {
            throw new Unavailable("this processor's " + what + " cannot be " + wanted.getAsInt() + "; it allows "
                    + allowed.toString().replaceAll("[{}]", ""));
        }
        return wanted.getAsInt();
    }

    /// The words that perf's decoder expects, in its order.
    AuxTraceInfo info(Optional<TimeConversion> clock, boolean perCpu, String filter) {
        TimeConversion time = clock.orElse(new TimeConversion(0, 1, 0));
        var crystal = Cpuid.query(pmu.kernel(), 0, 0).eax() >= CRYSTAL_LEAF
                ? Cpuid.query(pmu.kernel(), CRYSTAL_LEAF, 0)
                : new Cpuid(0, 0, 0, 0);
        byte[] text = filter.getBytes(StandardCharsets.UTF_8);
        var words = new ArrayList<>(List.of(
                (long) pmu.type(),
                (long) time.shift(),
                time.multiplier(),
                time.zero(),
                clock.isPresent() ? 1L : 0L,
                TSC,
                NORETCOMP,
                perCpu ? TASK_SWITCH_RECORDS : 0L,
                options.snapshot ? 1L : 0L,
                perCpu ? 1L : 0L,
                MTC,
                0xFL << MTC_PERIOD_SHIFT,
                Integer.toUnsignedLong(crystal.ebx()),
                Integer.toUnsignedLong(crystal.eax()),
                CYC,
                pmu.text("max_nonturbo_ratio").map(Long::valueOf).orElse(0L),
                (long) text.length));
        var padded =
                ByteBuffer.wrap(Arrays.copyOf(text, text.length == 0 ? 0 : (text.length + Long.BYTES) & -Long.BYTES));
        for (padded.order(ByteOrder.LITTLE_ENDIAN); padded.hasRemaining(); ) {
            words.add(padded.getLong());
        }
        words.add(capability("event_trace"));
        return new AuxTraceInfo(AuxTraceInfo.INTEL_PT, words);
    }
}

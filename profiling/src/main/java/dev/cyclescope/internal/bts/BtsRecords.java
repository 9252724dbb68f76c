package dev.cyclescope.internal.bts;

import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.TimeConversion;
import java.util.List;
import java.util.Optional;

/// The records of the Branch Trace Store: three words, for the source, the target and flags.
///
/// As in perf, a source of 0 begins a trace, a target of 0 ends one, and a record with neither is padding. Stepping
/// adds two flags, which perf passes over.
public final class BtsRecords {
    public static final int BYTES = 24;

    /// The PMU that a stepped recording names. No kernel has so many.
    public static final int STEPPING_TYPE = 0x7000;
    /// `PERF_COUNT_HW_BRANCH_INSTRUCTIONS`.
    public static final int BRANCH_EVENT = 4;

    /// The trace ends before the instruction at the source, and not with it.
    public static final long NOT_RUN = 1 << 8;
    /// With no addresses: the thread was lost sight of.
    public static final long LOST = 1 << 9;

    private static final int TIME_SHIFT = 1;
    private static final int HAS_TIME_ZERO = 4;
    private static final int SNAPSHOT_MODE = 5;

    private BtsRecords() {}

    /// @param clock empty if the TSC cannot be turned into the time of records
    public static AuxTraceInfo info(int pmuType, Optional<TimeConversion> clock) {
        // perf divides by the multiplier, known or not.
        TimeConversion time = clock.orElse(new TimeConversion(0, 1, 0));
        return new AuxTraceInfo(
                AuxTraceInfo.INTEL_BTS,
                List.of(
                        (long) pmuType,
                        (long) time.shift(),
                        time.multiplier(),
                        time.zero(),
                        clock.isPresent() ? 1L : 0L,
                        0L));
    }

    static Optional<TimeConversion> clock(AuxTraceInfo info) {
        List<Long> words = info.words();
        return words.size() <= HAS_TIME_ZERO || words.get(HAS_TIME_ZERO) == 0
                ? Optional.empty()
                : Optional.of(new TimeConversion(
                        words.get(TIME_SHIFT).intValue(), words.get(TIME_SHIFT + 1), words.get(TIME_SHIFT + 2)));
    }

    static boolean holdsSnapshots(AuxTraceInfo info) {
        return info.words().size() > SNAPSHOT_MODE && info.words().get(SNAPSHOT_MODE) != 0;
    }
}

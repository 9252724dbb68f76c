package dev.cyclescope.perfdata;

/// What the kernel says that a recording lacks.
///
/// @param lostRecords the sum of the `LOST` records: records of any kind that found the ring full
/// @param lostSamples the sum of the `LOST_SAMPLES` records, in which perf repeats the samples among those
/// @param throttles how often the kernel paused an event for sampling too fast
public record Losses(long lostRecords, long lostSamples, long throttles) {
    public static final Losses NONE = new Losses(0, 0, 0);

    /// The least number that were lost, since both sums can count the same losses.
    public long lost() {
        return Math.max(lostRecords, lostSamples);
    }

    public Losses plus(Losses other) {
        return new Losses(
                lostRecords + other.lostRecords, lostSamples + other.lostSamples, throttles + other.throttles);
    }
}

package dev.cyclescope.perfdata;

import java.util.ArrayList;
import java.util.List;

/// What the kernel says that a recording lacks.
///
/// @param lostRecords the sum of the `LOST` records: records of any kind that found the ring full
/// @param lostSamples the sum of the `LOST_SAMPLES` records: samples that the processor dropped, or the
///     recorder's own total, which includes those above and any that a timer was too late for
/// @param throttles how often the kernel paused an event for sampling too fast
public record Losses(long lostRecords, long lostSamples, long throttles) {
    public static final Losses NONE = new Losses(0, 0, 0);

    /// The least number that were lost, since both sums can count the same losses.
    public long lost() {
        return Math.max(lostRecords, lostSamples);
    }

    /// A sentence for each kind that happened, with its cure.
    public List<String> describe() {
        var sentences = new ArrayList<String>();
        if (lost() != 0) {
            sentences.add(lost() + " samples or other records were lost; sample less often"
                    + (lostRecords == 0 ? "" : ", or enlarge the rings with -m"));
        }
        if (throttles != 0) {
            sentences.add("the kernel throttled sampling " + throttles
                    + " times, so some stretches have no samples; sample less often");
        }
        return sentences;
    }

    /// Whether records of this [RecordType] count.
    public static boolean areToldBy(int type) {
        return type == RecordType.LOST || type == RecordType.LOST_SAMPLES || type == RecordType.THROTTLE;
    }

    public Losses plus(SideBand record) {
        return new Losses(
                lostRecords + (record instanceof SideBand.Lost lost ? lost.records() : 0),
                lostSamples + (record instanceof SideBand.LostSamples lost ? lost.samples() : 0),
                throttles + (record instanceof SideBand.Throttle throttle && throttle.stopped() ? 1 : 0));
    }

    public Losses plus(Losses other) {
        return new Losses(
                lostRecords + other.lostRecords, lostSamples + other.lostSamples, throttles + other.throttles);
    }
}

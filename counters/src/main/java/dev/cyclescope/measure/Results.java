package dev.cyclescope.measure;

import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.internal.measure.Log;
import dev.cyclescope.internal.measure.Probe;
import dev.cyclescope.internal.measure.Scale;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;

/// Every iteration of a [Run]. All but the [#report] needs the run to be still open.
public final class Results {
    private final Report report;
    private final List<SlowIteration> slow;
    private final Log log;
    private final List<String> events;
    private final Scale scale;
    private final Row row;

    Results(Report report, List<SlowIteration> slow, Log log, List<String> events, Scale scale) {
        this.report = report;
        this.slow = slow;
        this.log = log;
        this.events = events;
        this.scale = scale;
        this.row = new Row(1 + events.size());
    }

    public Report report() {
        return report;
    }

    /// Every slow iteration, in the order that they ran.
    public List<SlowIteration> slow() {
        return slow;
    }

    public int iterations() {
        return (int) report.iterations();
    }

    public List<String> events() {
        return events;
    }

    public long nanos(int iteration) {
        return scale.nanos(log.value(Row.TICKS, Objects.checkIndex(iteration, iterations())));
    }

    /// The count of the event at this position in [#events]; empty if it was off the hardware throughout.
    public OptionalLong count(int iteration, int event) {
        long gross = log.value(event + 1, Objects.checkIndex(iteration, iterations()));
        return gross == Region.MISSING
                ? OptionalLong.empty()
                : OptionalLong.of(scale.baseline().net(event, gross));
    }

    /// The fraction of the iteration for which hardware events were counted. Below 1, their counts are estimates.
    public synchronized double coverage(int iteration) {
        log.read(Objects.checkIndex(iteration, iterations()), row);
        return Probe.coverage(row);
    }
}

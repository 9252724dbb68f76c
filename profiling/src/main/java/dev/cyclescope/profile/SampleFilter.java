package dev.cyclescope.profile;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.symbols.ThreadView;
import java.util.Set;
import java.util.regex.Pattern;

/// Which records count. An empty set lets all through.
///
/// @param fromNanos with `toNanos`, both included, a range on the recording's clock
public record SampleFilter(
        Set<String> events,
        Set<String> comms,
        Set<Integer> pids,
        Set<Integer> tids,
        Set<Integer> cpus,
        long fromNanos,
        long toNanos) {
    public static final SampleFilter ALL =
            new SampleFilter(Set.of(), Set.of(), Set.of(), Set.of(), Set.of(), Long.MIN_VALUE, Long.MAX_VALUE);

    /// Whether anything but the event is restricted.
    public boolean restrictsRecords() {
        return !comms.isEmpty() || !pids.isEmpty() || !tids.isEmpty() || !cpus.isEmpty() || restrictsTime();
    }

    private boolean restrictsTime() {
        return fromNanos != Long.MIN_VALUE || toNanos != Long.MAX_VALUE;
    }

    /// Leaves the event to [#accepts(RecordedEvent)].
    public boolean accepts(Records record, ThreadView thread) {
        return (comms.isEmpty() || comms.contains(thread.comm()))
                && (pids.isEmpty() || pids.contains(record.pid()))
                && (tids.isEmpty() || tids.contains(record.tid()))
                && (cpus.isEmpty() || cpus.contains(record.cpu()))
                && record.time() >= fromNanos
                && record.time() <= toNanos;
    }

    /// A name matches in any letter case, with or without its PMU and modifiers.
    public boolean accepts(RecordedEvent event) {
        return events.isEmpty()
                || events.stream()
                        .anyMatch(name -> Pattern.compile("(?i)(\\w+/)?" + Pattern.quote(name) + "([:/,].*)?")
                                .matcher(event.name())
                                .matches());
    }

    /// @throws CyclescopeException if it asks about something that the recording lacks, and so could match nothing
    public void checkAgainst(PerfData data) {
        if (data.events().stream().noneMatch(this::accepts)) {
            throw new CyclescopeException(
                    data.name() + " has no event " + String.join(" or ", events) + "; it has " + data.events());
        }
        if (!cpus.isEmpty()) {
            require(data, SampleField.CPU, "CPU; record with --sample-cpu");
        }
        if (restrictsTime()) {
            require(data, SampleField.TIME, "time");
        }
    }

    static void require(PerfData data, SampleField field, String what) {
        if (data.events().stream().noneMatch(event -> event.has(field))) {
            throw new CyclescopeException("the samples of " + data.name() + " do not tell their " + what);
        }
    }
}

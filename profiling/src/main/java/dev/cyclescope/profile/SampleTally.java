package dev.cyclescope.profile;

import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.Sample;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.symbols.Symbols;
import dev.cyclescope.symbols.ThreadView;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/// Adds up the samples in one part of a recording. It is for one thread.
final class SampleTally {
    private static final int SAMPLES = 0;
    private static final int PERIOD = 1;

    /// Nothing for an event that the filter leaves out.
    private final IdentityHashMap<RecordedEvent, Optional<Stacks>> stacksByEvent = new IdentityHashMap<>();

    private final Triples counters = new Triples();
    private final LongArrayList lastCounts = new LongArrayList();
    private final long[] chain = new long[Sample.LONGEST_CALL_CHAIN];
    private final ReportOptions options;
    private final boolean restricted;
    private final ThreadView.All threads;
    private final Branches branches;
    private final MemoryAccesses memory;
    private @Nullable RecordedEvent lastEvent;
    private @Nullable Stacks lastStacks;
    long samples;
    long period;
    long branchEntries;

    SampleTally(Symbols symbols, ReportOptions options, Branches branches, MemoryAccesses memory) {
        this.options = options;
        this.restricted = options.filter().restrictsRecords();
        this.threads = new ThreadView.All(symbols);
        this.branches = branches;
        this.memory = memory;
    }

    /// Whether an event's samples go into totals that threads cannot share, or depend on the samples before.
    static boolean needsOneThread(RecordedEvent event) {
        return event.has(SampleField.READ) || Branches.concern(event) || MemoryAccesses.concern(event);
    }

    void read(Records record) {
        while (record.next()) {
            if (record.isSample()) {
                add(record);
            }
        }
    }

    private void add(Records record) {
        ThreadView thread = threads.of(record);
        boolean accepted = !restricted || options.filter().accepts(record, thread);
        RecordedEvent event = record.event();
        if (event.has(SampleField.READ)) {
            addGroup(record, thread, accepted);
        }
        Stacks stacks = stacks(event);
        if (!accepted || stacks == null) {
            return;
        }
        Sample sample = record.sample();
        long events = sample.period();
        samples++;
        period += events;
        branchEntries += sample.branchCount();
        int node = stacks.nodeOf(record, thread);
        stacks.profile.add(node, SAMPLES, 1);
        stacks.profile.add(node, PERIOD, events);
        if (Branches.concern(event)) {
            branches.add(record, thread.space());
        }
        if (MemoryAccesses.concern(event)) {
            memory.add(record, thread.space(), stacks.profile.frames().get(stacks.profile.number(node)));
        }
    }

    /// Each other member of the group gets a sample for what it has counted since it was last read.
    private void addGroup(Records record, ThreadView thread, boolean accepted) {
        Sample sample = record.sample();
        for (int member = 0; member < sample.readCount(); member++) {
            RecordedEvent event = sample.readEvent(member);
            Stacks stacks = event == record.event() ? null : stacks(event);
            if (stacks != null) {
                int counter = counters.number(sample.readId(member), event.isInherited() ? record.tid() : 0, 0);
                if (counter == lastCounts.size()) {
                    lastCounts.addLong(0);
                }
                long counted = sample.readValue(member) - lastCounts.setLong(counter, sample.readValue(member));
                if (accepted && counted > 0) {
                    int node = stacks.nodeOf(record, thread);
                    stacks.profile.add(node, SAMPLES, 1);
                    stacks.profile.add(node, PERIOD, counted);
                }
            }
        }
    }

    private @Nullable Stacks stacks(RecordedEvent event) {
        if (event != lastEvent) {
            lastEvent = event;
            lastStacks = stacksByEvent.computeIfAbsent(event, this::newStacks).orElse(null);
        }
        return lastStacks;
    }

    private Optional<Stacks> newStacks(RecordedEvent event) {
        boolean clock = event.name().startsWith("cpu-clock") || event.name().startsWith("task-clock");
        var metrics = List.of(Metric.count("samples"), new Metric("period", clock ? "nanoseconds" : "count", true));
        return options.filter().accepts(event)
                ? Optional.of(new Stacks(new Profile(event.name(), metrics, PERIOD), options, chain))
                : Optional.empty();
    }

    /// In the order of the given events, with that of unknown events last.
    List<Profile> profiles(List<RecordedEvent> order) {
        return stacksByEvent.entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> Integer.toUnsignedLong(order.indexOf(entry.getKey()))))
                .flatMap(entry -> entry.getValue().stream())
                .map(stacks -> stacks.profile)
                .filter(profile -> profile.size() > 0)
                .toList();
    }
}

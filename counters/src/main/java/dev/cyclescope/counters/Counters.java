package dev.cyclescope.counters;

import dev.cyclescope.events.Event;
import dev.cyclescope.events.Events;
import dev.cyclescope.internal.counting.AvailableEvents;
import dev.cyclescope.internal.counting.Baseline;
import dev.cyclescope.internal.counting.CounterSet;
import dev.cyclescope.internal.counting.JavaCall;
import dev.cyclescope.internal.counting.Owner;
import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.linux.Kernel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/// Counts events in regions of the calling thread's code.
///
/// ```java
/// try (var counters = Counters.open("cycles", "instructions")) {
///     Reading reading = counters.measure(() -> Arrays.sort(keys));
/// }
/// ```
///
/// [#start], [#stop], [#count] and [#nanos] allocate nothing, and make no system call if the [#reader] is `USER`.
///
/// Every result is net: the median of an empty region, which is the [#overhead], has been subtracted, and what would
/// fall below zero is zero.
///
/// Only the platform thread that opened the counters may use them.
public final class Counters implements AutoCloseable {
    private final Owner owner = new Owner("Counters");
    private final CounterSet set;
    private final Region region;
    private final Baseline ofRegion;
    private final Baseline ofCall;
    private final double nanosPerTick;
    private final List<String> leftOut = new ArrayList<>();
    private boolean lastWasCall;

    Counters(Kernel kernel, Ordering ordering, List<Event> events) {
        set = CounterSet.open(kernel, events);
        try {
            region = new Region(set, ordering, Region.Watched.NOTHING);
            Runnable empty = () -> {
                start();
                stop();
            };
            var shape = List.of(Counters.class, set.shape(), ordering);
            JavaCall nothing = JavaCall.warmUp(region, owner, shape, empty);
            ofRegion = Baseline.of(region, empty);
            ofCall = Baseline.of(region, () -> region.around(nothing));
            region.forget();
            nanosPerTick = Clock.nanosPerTick();
        } catch (RuntimeException failure) {
            set.close();
            throw failure;
        }
    }

    /// Opens the named events as one group, with fenced reads. With no names, there is only the time.
    ///
    /// @throws dev.cyclescope.CyclescopeException if an event is unknown or refused, or the group cannot get on the
    ///     hardware
    public static Counters open(String... events) {
        return open(Ordering.FENCED, events);
    }

    public static Counters open(Ordering ordering, String... events) {
        return new Counters(Kernel.real(), ordering, Events.parse(events));
    }

    /// Opens as many of the events as this machine counts together, the earlier ones first. [#events] tells which, and
    /// [#notes] why the others were left out.
    ///
    /// @throws dev.cyclescope.CyclescopeException if an event is unknown
    public static Counters openAvailable(String... events) {
        var leftOut = new ArrayList<String>();
        var counters = new Counters(
                Kernel.real(), Ordering.FENCED, AvailableEvents.choose(Kernel.real(), List.of(events), leftOut));
        counters.leftOut.addAll(leftOut);
        return counters;
    }

    /// Counts one run of `body`. What it takes to call an empty one is subtracted.
    public Reading measure(Runnable body) {
        owner.check();
        lastWasCall = true;
        region.around(new JavaCall(region, owner, body));
        return reading();
    }

    /// Begins a region, or begins it anew.
    public void start() {
        owner.check();
        lastWasCall = false;
        region.open();
    }

    /// Ends the region. Its results stand until the next [#start].
    public void stop() {
        owner.check();
        region.close();
    }

    /// The length of the last region.
    public long nanos() {
        requireResult();
        return Math.round((double) baseline().netTicks(region.ticks()) * nanosPerTick);
    }

    /// The last region's count of the event at this position in [#events]; an estimate if its [#coverage] is below 1.
    ///
    /// @throws dev.cyclescope.CyclescopeException if the event was off the hardware for the whole region
    public long count(int event) {
        requireResult();
        long gross = region.count(event);
        return gross == Region.MISSING ? missing().value() : baseline().net(event, gross);
    }

    /// The fraction of the last region for which the event was counted: 1 unless it was multiplexed.
    public double coverage(int event) {
        requireResult();
        return region.coverage(event);
    }

    /// The last region's results.
    public Reading reading() {
        var counts = new LinkedHashMap<String, Count>();
        for (int event = 0; event < set.size(); event++) {
            double coverage = coverage(event);
            Count count = coverage == 0
                    ? missing()
                    : coverage < 1 ? new Count.Scaled(count(event), coverage) : new Count.Counted(count(event));
            counts.put(set.names().get(event), count);
        }
        return new Reading(nanos(), counts);
    }

    private Baseline baseline() {
        return lastWasCall ? ofCall : ofRegion;
    }

    private Count missing() {
        return new Count.Missing(set.whyMissing());
    }

    private void requireResult() {
        owner.check();
        region.requireClosed();
    }

    /// What an empty region takes, and so what is subtracted from what [#start] and [#stop] count.
    public Reading overhead() {
        return ofRegion.toReading(set.names(), nanosPerTick);
    }

    /// The events' names, as they were typed.
    public List<String> events() {
        return set.names();
    }

    public Reader reader() {
        return set.reader();
    }

    /// Whatever differs from what one would assume: why `read()` is in use, or that the kernel is not counted.
    public List<String> notes() {
        return Stream.concat(leftOut.stream(), set.notes().stream()).toList();
    }

    /// Closing twice does nothing. Another thread may close the counters once their owner has ended.
    @Override
    public void close() {
        if (owner.release()) {
            set.close();
        }
    }
}

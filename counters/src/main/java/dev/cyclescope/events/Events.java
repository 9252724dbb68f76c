package dev.cyclescope.events;

import dev.cyclescope.internal.events.Catalog;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.events.EventSearch;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.events.Selectors;
import dev.cyclescope.internal.events.Snippet;
import dev.cyclescope.internal.linux.Kernel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/// Resolves event names written as for perf, in any letter case, and tells which events a processor has.
///
/// ```java
/// List<Event> events = Events.parse("cycles:u,L1-dcache-load-misses", "r01d1");
///
/// Events coffeeLake = Events.of(CpuId.parse("GenuineIntel-6-9E-A"));
/// long config = coffeeLake.encode("MEM_LOAD_RETIRED.L1_HIT").getFirst().encoding().config();
/// ```
///
/// Vendor names come from a built-in table of common events, and from the vendor's lists: those given to
/// [#withLists], or else in the folder `$CYCLESCOPE_EVENT_LISTS`, or else in the cache that [EventLists#fetch]
/// fills. Lists are read when a name first needs them. An instance is for one thread at a time.
public final class Events {
    /// The system property that takes the place of `$CYCLESCOPE_EVENT_LISTS`.
    public static final String LISTS_PROPERTY = Catalog.PROPERTY;

    private final Processor processor;

    Events(Processor processor) {
        this.processor = processor;
    }

    /// Each argument is one name, or several with commas between them.
    ///
    /// @throws dev.cyclescope.CyclescopeException if this machine knows no such name
    public static List<Event> parse(String... names) {
        return here().resolve(names);
    }

    /// The events of this machine.
    public static Events here() {
        return new Events(Processor.of(Kernel.real()));
    }

    /// The events of any x86 processor. They are for looking at: only those of [#here] are sure to open.
    public static Events of(CpuId cpu) {
        return new Events(Processor.published(cpu));
    }

    /// @param lists a copy of Intel's perfmon repository or of Linux's `pmu-events` folder, or a part of either
    public Events withLists(Path lists) {
        return new Events(processor.withLists(lists));
    }

    /// Empty on processors other than x86.
    public Optional<CpuId> cpu() {
        return processor.id();
    }

    /// Where the vendor names come from, in words.
    public String source() {
        return processor.catalog().source();
    }

    /// As [#parse].
    public List<Event> resolve(String... names) {
        return new EventResolver(processor).resolveAll(List.of(names));
    }

    /// The events whose name, PMU or description holds each of `words`, or whose name fits it as a wildcard.
    /// A word may also be a [NamedEvent.Kind].
    public List<NamedEvent> search(String... words) {
        return EventSearch.find(processor, List.of(words));
    }

    /// One answer for each event and core type. The boxes of an uncore unit share one.
    public List<EventBits> encode(String... names) {
        return new Selectors(processor).encode(resolve(names));
    }

    /// @param config1 the value of the event's extra register, or 0
    public Selector decode(long selector, long config1) {
        return new Selectors(processor).decode(selector, config1);
    }

    /// A C header that opens these events for the calling thread, and reads them without a system call.
    public String snippet(String... names) {
        return Snippet.header(resolve(names));
    }
}

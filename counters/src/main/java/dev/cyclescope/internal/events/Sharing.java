package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.cpu.Topology;
import dev.cyclescope.internal.linux.Kernel;
import java.util.List;
import java.util.Optional;

/// Which events count for more than one hardware thread.
public final class Sharing {
    private static final long ANY_THREAD = 1 << 21;

    private Sharing() {}

    /// Goes by the bits, so that a raw code has the scope of its name.
    static Event.Scope scope(Processor processor, PmuFormat pmu, Event.Encoding encoding) {
        if (!pmu.core()) {
            return pmu.uncore() ? Event.Scope.PACKAGE : Event.Scope.THREAD;
        }
        Optional<CpuId> id = encoding.type() == pmu.type() ? processor.id() : Optional.empty();
        // The kernel would take the bit in a raw code, and the hardware would ignore it.
        if (id.filter(CpuId::isIntel).isPresent()
                && (encoding.config() & ANY_THREAD) != 0
                && pmu.bits("any").isEmpty()) {
            throw noAnyThread();
        }
        return id.filter(cpu -> isShared(cpu, encoding.config())).isPresent() ? Event.Scope.CORE : Event.Scope.THREAD;
    }

    static CyclescopeException noAnyThread() {
        return new CyclescopeException("this processor cannot count for both SMT siblings at once (AnyThread);"
                + " count each and see them side by side with: cyclescope stat -a --per-core");
    }

    /// The L2 prefetchers work for the core, so an event that includes their requests includes the sibling's too.
    private static boolean isShared(CpuId cpu, long config) {
        long umask = config >> 8 & 0xFF;
        if (cpu.isIntel()) {
            return (config & ANY_THREAD) != 0 || ((config & 0xFF) == 0x24 && (umask & l2PrefetchBits(cpu)) != 0);
        }
        long event = Long.compress(config, 0xF_0000_00FFL);
        return cpu.isAmd()
                && cpu.family() >= 23
                && ((event >= 0x70 && event <= 0x72) || (event == 0x60 && (umask & 2) != 0));
    }

    /// L2_RQSTS got its present umasks with Haswell.
    private static long l2PrefetchBits(CpuId cpu) {
        return cpu.family() == 6 && (cpu.model() < 0x3C || cpu.model() == 0x3E) ? 0xC0 : 0x10;
    }

    /// Says so if any of the events is shared with an SMT sibling that is online.
    public static Optional<String> note(Kernel kernel, List<Event> events) {
        List<String> shared = events.stream()
                .filter(event -> event.scope() == Event.Scope.CORE)
                .map(Event::name)
                .toList();
        return shared.isEmpty() || !new Topology(kernel).hasSiblings()
                ? Optional.empty()
                : Optional.of("SMT is on, and siblings share " + String.join(", ", shared)
                        + ": a count includes work done for the core's other thread");
    }

    /// @throws CyclescopeException if an event cannot be counted for a thread or a process
    public static void requireFollowsThreads(List<Event> events) {
        for (Event event : events) {
            if (event.scope() == Event.Scope.PACKAGE) {
                throw new CyclescopeException("the event '" + event.name() + "' counts for a whole package, and cannot"
                        + " follow a thread; count it with: cyclescope stat -a -e " + event.name());
            }
        }
    }
}

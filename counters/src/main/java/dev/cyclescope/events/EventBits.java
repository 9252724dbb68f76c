package dev.cyclescope.events;

import java.util.Optional;
import java.util.OptionalLong;

/// How one PMU is programmed for an event.
///
/// @param selector the value of an x86 core's event select register (PERFEVTSEL), with the enable bit and the mode
///     bits; empty for any other PMU, and for an event that only a fixed counter counts
/// @param listed the vendor's entry for the event, if there is one
/// @param anyThread whether the event can count for both SMT siblings at once
public record EventBits(
        Event event, Event.Encoding encoding, OptionalLong selector, Optional<NamedEvent> listed, boolean anyThread) {}

package dev.cyclescope.events;

import java.util.List;
import java.util.Map;

/// The value of an x86 event select register, taken apart.
///
/// @param fields each field's value, in the order of their bits
/// @param unknownBits the bits that are set and belong to no field
/// @param matches this processor's events that have these very bits
/// @param related its events with the same event and umask, which differ in another field or need a `config1`
/// @param elsewhere for other processors, the names of their built-in events that have these bits
public record Selector(
        long value,
        Map<String, Long> fields,
        long unknownBits,
        List<NamedEvent> matches,
        List<NamedEvent> related,
        Map<String, List<String>> elsewhere) {}

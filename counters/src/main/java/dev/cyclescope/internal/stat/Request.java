package dev.cyclescope.internal.stat;

import dev.cyclescope.events.Event;
import java.util.List;
import java.util.stream.Collectors;

/// Events that are to be counted together.
///
/// @param optional whether a refusal leaves them out, rather than being an error
public record Request(List<Event> events, boolean optional) {
    String names() {
        return events.stream().map(Event::name).collect(Collectors.joining(", "));
    }
}

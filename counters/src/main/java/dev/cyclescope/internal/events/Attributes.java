package dev.cyclescope.internal.events;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;

/// The `perf_event_attr` that counts an [Event] on one of its PMUs.
public final class Attributes {
    private Attributes() {}

    /// The attribute for an event without modifiers counts both modes unless `kernelPermitted` is false.
    public static EventAttr of(Event event, Event.Encoding encoding, boolean kernelPermitted) {
        var attr = new EventAttr(encoding.type(), encoding.config())
                .set(EventAttr.Field.CONFIG1, encoding.config1())
                .set(EventAttr.Field.CONFIG2, encoding.config2());
        return switch (event.mode()) {
            case PERMITTED -> attr.userOnly(!kernelPermitted);
            case USER -> attr.userOnly(true);
            case KERNEL -> attr.set(EventAttr.Flag.EXCLUDE_USER, true).set(EventAttr.Flag.EXCLUDE_HV, true);
            case USER_AND_KERNEL -> attr.set(EventAttr.Flag.EXCLUDE_HV, true);
        };
    }

    /// Whether this thread may count in kernel mode, found by trying.
    public static boolean kernelPermitted(Kernel kernel) {
        try {
            PerfEvent.onThisThread(kernel, new EventAttr(EventAttr.TYPE_SOFTWARE, EventAttr.SW_DUMMY), null)
                    .close();
            return true;
        } catch (SystemCallException _) {
            return false;
        }
    }
}

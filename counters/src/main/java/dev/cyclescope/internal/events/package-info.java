/// From event names to perf_event attributes.
@NullMarked
package dev.cyclescope.internal.events;

import org.jspecify.annotations.NullMarked;

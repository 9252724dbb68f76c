/// The kernel's perf_event structures, without any I/O.
@NullMarked
package dev.cyclescope.internal.records;

import org.jspecify.annotations.NullMarked;

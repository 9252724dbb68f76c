/// The prefetchers of a set of CPUs, as one switchboard.
@NullMarked
package dev.cyclescope.internal.prefetch;

import org.jspecify.annotations.NullMarked;

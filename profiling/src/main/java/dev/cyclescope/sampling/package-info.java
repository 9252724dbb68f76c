/// Live sampling, into perf.data files.
@NullMarked
package dev.cyclescope.sampling;

import org.jspecify.annotations.NullMarked;

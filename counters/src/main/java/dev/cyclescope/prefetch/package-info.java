/// Turns hardware prefetchers off and on, and measures what each does for a program.
@NullMarked
package dev.cyclescope.prefetch;

import org.jspecify.annotations.NullMarked;

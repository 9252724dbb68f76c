/// Counting what one thread does in a region of code.
@NullMarked
package dev.cyclescope.counters;

import org.jspecify.annotations.NullMarked;

/// Groups of events on one thread, and their counts over a region.
@NullMarked
package dev.cyclescope.internal.counting;

import org.jspecify.annotations.NullMarked;

/// Opens events across threads, CPUs and uncore boxes, and adds up what they count.
@NullMarked
package dev.cyclescope.internal.stat;

import org.jspecify.annotations.NullMarked;

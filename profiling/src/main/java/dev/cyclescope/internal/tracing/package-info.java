/// What the ways of tracing share: the file, and the code that goes with it.
@NullMarked
package dev.cyclescope.internal.tracing;

import org.jspecify.annotations.NullMarked;

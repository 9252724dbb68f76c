/// Experiments that find what measuring costs.
@NullMarked
package dev.cyclescope.overhead;

import org.jspecify.annotations.NullMarked;

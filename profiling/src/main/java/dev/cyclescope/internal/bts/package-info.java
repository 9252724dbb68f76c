/// From records of taken branches to blocks, calls and values.
@NullMarked
package dev.cyclescope.internal.bts;

import org.jspecify.annotations.NullMarked;

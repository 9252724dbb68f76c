/// System calls, `/sys` and `/proc`, and why the kernel refused a call.
@NullMarked
package dev.cyclescope.internal.linux;

import org.jspecify.annotations.NullMarked;

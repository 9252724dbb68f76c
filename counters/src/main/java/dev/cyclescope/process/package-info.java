/// Starting other programs and waiting for them.
@NullMarked
package dev.cyclescope.process;

import org.jspecify.annotations.NullMarked;

/// What every live recording needs, of samples or of traces.
@NullMarked
package dev.cyclescope.internal.sampling;

import org.jspecify.annotations.NullMarked;

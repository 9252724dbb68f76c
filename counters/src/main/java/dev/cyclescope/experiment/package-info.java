/// Statistics, and experiments that set treatments against a baseline.
@NullMarked
package dev.cyclescope.experiment;

import org.jspecify.annotations.NullMarked;

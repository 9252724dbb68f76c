/// Recording iterations, and turning them into reports.
@NullMarked
package dev.cyclescope.internal.measure;

import org.jspecify.annotations.NullMarked;

/// Measuring code iteration by iteration, and saying why each slow iteration was slow.
@NullMarked
package dev.cyclescope.measure;

import org.jspecify.annotations.NullMarked;

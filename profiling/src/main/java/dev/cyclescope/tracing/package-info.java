/// Recording every branch, with Intel PT, the Branch Trace Store or stepping.
@NullMarked
package dev.cyclescope.tracing;

import org.jspecify.annotations.NullMarked;

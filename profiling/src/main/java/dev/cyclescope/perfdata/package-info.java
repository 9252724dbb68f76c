/// perf's file format.
@NullMarked
package dev.cyclescope.perfdata;

import org.jspecify.annotations.NullMarked;

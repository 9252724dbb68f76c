/// A JMH profiler: `-prof cyclescope`.
@NullMarked
package dev.cyclescope.jmh;

import org.jspecify.annotations.NullMarked;

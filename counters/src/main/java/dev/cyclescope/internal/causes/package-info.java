/// Watching what happens to a thread, and weighing it as the cause of a slow iteration.
@NullMarked
package dev.cyclescope.internal.causes;

import org.jspecify.annotations.NullMarked;

/// Counting for a whole command, running processes, or CPUs.
@NullMarked
package dev.cyclescope.stat;

import org.jspecify.annotations.NullMarked;

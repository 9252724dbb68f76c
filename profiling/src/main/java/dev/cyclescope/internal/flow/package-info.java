/// The parts of call tracking, and the code of recorded processes.
@NullMarked
package dev.cyclescope.internal.flow;

import org.jspecify.annotations.NullMarked;

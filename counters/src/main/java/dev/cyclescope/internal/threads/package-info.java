/// Waiting for other threads.
@NullMarked
package dev.cyclescope.internal.threads;

import org.jspecify.annotations.NullMarked;

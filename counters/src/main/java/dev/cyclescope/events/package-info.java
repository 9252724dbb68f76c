/// Event names, and what they mean to the kernel.
@NullMarked
package dev.cyclescope.events;

import org.jspecify.annotations.NullMarked;

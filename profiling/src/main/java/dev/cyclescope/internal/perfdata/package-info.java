/// What the readers of recordings share.
@NullMarked
package dev.cyclescope.internal.perfdata;

import org.jspecify.annotations.NullMarked;

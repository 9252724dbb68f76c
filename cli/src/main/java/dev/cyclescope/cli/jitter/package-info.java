/// The `jitter` command.
@NullMarked
package dev.cyclescope.cli.jitter;

import org.jspecify.annotations.NullMarked;

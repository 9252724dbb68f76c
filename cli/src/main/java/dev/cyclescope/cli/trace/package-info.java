/// The `cyclescope trace` command.
@NullMarked
package dev.cyclescope.cli.trace;

import org.jspecify.annotations.NullMarked;

/// The `compare` command.
@NullMarked
package dev.cyclescope.cli.compare;

import org.jspecify.annotations.NullMarked;

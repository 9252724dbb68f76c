/// The `overhead` command.
@NullMarked
package dev.cyclescope.cli.overhead;

import org.jspecify.annotations.NullMarked;

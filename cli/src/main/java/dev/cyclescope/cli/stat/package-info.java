/// The `stat` command.
@NullMarked
package dev.cyclescope.cli.stat;

import org.jspecify.annotations.NullMarked;

/// The `dump` command.
@NullMarked
package dev.cyclescope.cli.dump;

import org.jspecify.annotations.NullMarked;

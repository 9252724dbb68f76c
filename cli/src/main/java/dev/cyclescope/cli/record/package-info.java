/// The `record` command.
@NullMarked
package dev.cyclescope.cli.record;

import org.jspecify.annotations.NullMarked;

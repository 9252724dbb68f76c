/// The `events` command.
@NullMarked
package dev.cyclescope.cli.events;

import org.jspecify.annotations.NullMarked;

/// The `report` command, and the options that it shares with `dump`.
@NullMarked
package dev.cyclescope.cli.report;

import org.jspecify.annotations.NullMarked;

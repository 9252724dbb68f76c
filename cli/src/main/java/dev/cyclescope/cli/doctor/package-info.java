/// The `doctor` command.
@NullMarked
package dev.cyclescope.cli.doctor;

import org.jspecify.annotations.NullMarked;

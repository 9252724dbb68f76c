/// What every command's output is written with.
@NullMarked
package dev.cyclescope.cli.output;

import org.jspecify.annotations.NullMarked;

/// `cyclescope msr`, and what the other commands that write registers share with it.
@NullMarked
package dev.cyclescope.cli.msr;

import org.jspecify.annotations.NullMarked;

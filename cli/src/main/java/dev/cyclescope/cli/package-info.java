/// The command line: options in, and text, JSON and HTML out. It uses only the library's public API.
@NullMarked
package dev.cyclescope.cli;

import org.jspecify.annotations.NullMarked;

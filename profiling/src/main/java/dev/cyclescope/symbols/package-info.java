/// Names for the addresses in a recording, and the code that was there.
@NullMarked
package dev.cyclescope.symbols;

import org.jspecify.annotations.NullMarked;

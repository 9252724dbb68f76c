/// File formats that hold symbols.
@NullMarked
package dev.cyclescope.internal.symbols;

import org.jspecify.annotations.NullMarked;

/// What every part of cyclescope shares.
@NullMarked
package dev.cyclescope;

import org.jspecify.annotations.NullMarked;

/// `cyclescope prefetch`.
@NullMarked
package dev.cyclescope.cli.prefetch;

import org.jspecify.annotations.NullMarked;

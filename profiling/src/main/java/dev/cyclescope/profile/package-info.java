/// One call tree for samples and traces, and the views and exports of it.
@NullMarked
package dev.cyclescope.profile;

import org.jspecify.annotations.NullMarked;

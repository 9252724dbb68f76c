/// Reading lists of taken branches, as the Branch Trace Store and stepping record them.
@NullMarked
package dev.cyclescope.bts;

import org.jspecify.annotations.NullMarked;

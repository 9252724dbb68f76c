/// Decodes Intel Processor Trace. Start at [dev.cyclescope.pt.PtDecoder].
@NullMarked
package dev.cyclescope.pt;

import org.jspecify.annotations.NullMarked;

/// What a thread executed, branch by branch, and the calls that follow from it. Nothing here depends on how the
/// branches were recorded.
@NullMarked
package dev.cyclescope.flow;

import org.jspecify.annotations.NullMarked;

/// Following x86-64 threads branch by branch with ptrace and the debug registers.
@NullMarked
package dev.cyclescope.internal.stepping;

import org.jspecify.annotations.NullMarked;

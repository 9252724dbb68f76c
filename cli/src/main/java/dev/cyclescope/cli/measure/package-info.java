/// `measure`: this JVM compiles the workload, and another, with default settings, runs it.
@NullMarked
package dev.cyclescope.cli.measure;

import org.jspecify.annotations.NullMarked;

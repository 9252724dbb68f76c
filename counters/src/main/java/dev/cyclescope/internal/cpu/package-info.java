/// The processor: its features, its clock, and the few machine instructions that Java cannot express.
@NullMarked
package dev.cyclescope.internal.cpu;

import org.jspecify.annotations.NullMarked;

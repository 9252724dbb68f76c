/// Reaches MSRs, PCI configuration space and mapped registers, plans what to write, and keeps the journal.
@NullMarked
package dev.cyclescope.internal.registers;

import org.jspecify.annotations.NullMarked;

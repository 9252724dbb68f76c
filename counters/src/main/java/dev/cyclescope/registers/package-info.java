/// The counters' own registers, for those who own the machine. Whatever is changed is put back.
@NullMarked
package dev.cyclescope.registers;

import org.jspecify.annotations.NullMarked;

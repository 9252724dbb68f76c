package dev.cyclescope.registers;

import dev.cyclescope.events.Event;
import java.util.OptionalLong;

/// The counter that counts an event on one CPU or in one uncore box.
///
/// @param place such as `CPU 3` or `S0 uncore_cha_2`
/// @param cpu for a box, a CPU of its socket
/// @param counter such as `pmc0` or `fixed1`
/// @param register holds the count, or its low half in PCI configuration space
/// @param rdpmcSelector the ECX with which RDPMC reads it on that CPU; empty for a box
public record Placement(
        Event event,
        String place,
        int cpu,
        String counter,
        Register register,
        int widthBits,
        OptionalLong rdpmcSelector) {}

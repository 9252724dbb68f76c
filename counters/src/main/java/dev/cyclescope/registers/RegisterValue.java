package dev.cyclescope.registers;

import java.util.List;
import java.util.Map;

/// What an MSR holds.
///
/// @param name empty if the register is not known
/// @param fields each known field's value, in the order of their bits
/// @param otherBits the bits that are set and belong to no field, if there are any fields
/// @param events for an event select register, the names that have its bits
public record RegisterValue(
        Register.OfCpu register,
        String name,
        long value,
        Map<String, Long> fields,
        long otherBits,
        List<String> events) {}

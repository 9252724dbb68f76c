package dev.cyclescope.registers;

import java.util.List;

/// The writes that were made, in their order, or that a dry run would make.
///
/// @param counters where each event is now counted, after [Msr#program]
/// @param notes whatever differs from what one would assume
public record Changes(List<Write> writes, List<Placement> counters, List<String> notes) {
    /// @param name empty if the register is not known
    public record Write(Register register, String name, long before, long value) {}
}

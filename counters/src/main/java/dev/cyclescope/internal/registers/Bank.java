package dev.cyclescope.internal.registers;

import dev.cyclescope.events.Event;
import dev.cyclescope.registers.Placement;
import dev.cyclescope.registers.Register;
import java.util.List;
import java.util.Optional;

/// The counters that one CPU or one uncore box is to run, and the writes that set them going.
///
/// @param gate the register in which each slot's `gateBit` freezes it
/// @param lastUndo what is to be done once the steps are undone
/// @param mostPerSecond no counter of it can rise faster
public record Bank(
        List<Slot> slots, List<Step> steps, Optional<Register> gate, List<Step> lastUndo, double mostPerSecond) {
    /// One event on one counter.
    ///
    /// @param position that of the event among all that are counted
    /// @param controls hold for as long as the counter is ours
    public record Slot(
            int position, Event.Encoding encoding, Placement placement, List<Setting> controls, long gateBit) {}
}

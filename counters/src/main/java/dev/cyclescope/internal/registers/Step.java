package dev.cyclescope.internal.registers;

import dev.cyclescope.registers.Changes;
import java.util.List;
import java.util.stream.Stream;

/// A write, or its undoing.
///
/// @param name the register's, with no space in it
/// @param leftIf the undoing is left out if any of these holds, as when the kernel has since taken the counter
public record Step(String name, Setting setting, List<Setting> leftIf) {
    public Step(String name, Setting setting) {
        this(name, setting, List.of());
    }

    /// The step that brings back what the register holds now. Making it twice does no harm.
    Step undoing(Bus bus) {
        Setting old = setting.present(bus);
        return new Step(
                name, old, Stream.concat(Stream.of(old), leftIf.stream()).toList());
    }

    boolean isNeeded(Bus bus) {
        return leftIf.stream().noneMatch(condition -> condition.holds(bus));
    }

    /// @param reads whether the register can be read; if not, the setting must be of the whole
    Changes.Write make(Bus bus, boolean reads) {
        long before = reads ? bus.read(setting.register()) : 0;
        bus.write(setting.register(), setting.over(before));
        return new Changes.Write(setting.register(), name, before, setting.over(before));
    }
}

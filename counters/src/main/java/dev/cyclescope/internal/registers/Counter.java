package dev.cyclescope.internal.registers;

import dev.cyclescope.registers.Register;
import java.util.List;
import java.util.OptionalLong;

/// A hardware counter, and the bits that control it.
///
/// @param controlMask its part of the control register, which fixed counters share
/// @param enableBits it is in use if any of these is set
/// @param kernelBits the kernel is using it if all of these are set; 0 if that cannot be told
/// @param globalBit its bit in the global control and status; 0 if it has none
record Counter(
        String name,
        Register control,
        long controlMask,
        long enableBits,
        long kernelBits,
        Register count,
        int widthBits,
        long globalBit,
        OptionalLong rdpmcSelector) {
    boolean isFixed() {
        return name.startsWith("fixed");
    }

    Setting controlling(long value) {
        return new Setting(control, controlMask, value);
    }

    /// What shows that the kernel has taken it, after which it is no longer ours to put back.
    List<Setting> takenByKernel() {
        return kernelBits == 0 ? List.of() : List.of(new Setting(control, kernelBits, kernelBits));
    }
}

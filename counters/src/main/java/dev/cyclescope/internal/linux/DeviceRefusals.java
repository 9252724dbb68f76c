package dev.cyclescope.internal.linux;

import java.util.Optional;

/// Why registers cannot be reached through their device files.
public final class DeviceRefusals {
    private DeviceRefusals() {}

    /// Explains a failure to open, read or write `/dev/cpu/N/msr`, a PCI `config` file or `/dev/mem`.
    public static Refusal of(Kernel kernel, String file, boolean writing, SystemCallException failure) {
        boolean msr = file.endsWith("/msr");
        boolean memory = file.equals("/dev/mem");
        return switch (failure.errno()) {
            case Errno.ENOENT ->
                msr
                        ? new Refusal(
                                Refusal.Kind.NO_DRIVER,
                                "there is no /dev/cpu/N/msr",
                                "load its driver with: sudo modprobe msr")
                        : new Refusal(Refusal.Kind.NO_DRIVER, "there is no " + file, "count without --direct");
            case Errno.EPERM ->
                // Registers are read before they are written, so the rights to the file are not the trouble.
                (writing || memory ? msr ? ofMsrWrites(kernel) : Refusal.ofLockdown(kernel) : Optional.<Refusal>empty())
                        .orElseGet(() -> memory ? ofMemory() : needsRoot(file));
            case Errno.EACCES -> needsRoot(file);
            case Errno.EIO ->
                new Refusal(
                        Refusal.Kind.UNSUPPORTED,
                        writing
                                ? "the processor faults, as it does for a read-only register or a reserved bit"
                                : "the processor has no such register, or it cannot be read",
                        "check the address" + (writing ? " and the value" : "") + " for this model");
            default ->
                new Refusal(Refusal.Kind.OTHER, file + " answered " + failure.getMessage(), "dmesg may say more");
        };
    }

    /// Empty unless a setting forbids writing MSRs, to root too.
    public static Optional<Refusal> ofMsrWrites(Kernel kernel) {
        return Refusal.ofLockdown(kernel)
                .or(() -> kernel.text("/sys/module/msr/parameters/allow_writes")
                        .filter("off"::equals)
                        .map(_ -> new Refusal(
                                Refusal.Kind.POLICY,
                                "msr.allow_writes is off",
                                "allow writes with: echo on | sudo tee /sys/module/msr/parameters/allow_writes")));
    }

    public static Refusal ofHypervisor(String what) {
        return new Refusal(
                Refusal.Kind.UNSUPPORTED, "the hypervisor does not pass on " + what, "use a bare-metal machine");
    }

    private static Refusal ofMemory() {
        return new Refusal(
                Refusal.Kind.POLICY,
                "the kernel withholds this part of /dev/mem",
                "run as root with CAP_SYS_RAWIO, and boot with iomem=relaxed");
    }

    private static Refusal needsRoot(String file) {
        String capability = file.startsWith("/sys") ? "CAP_SYS_ADMIN" : "CAP_SYS_RAWIO";
        return new Refusal(Refusal.Kind.NEEDS_ROOT, file + " needs root, with " + capability, "run with sudo");
    }
}

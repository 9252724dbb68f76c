package dev.cyclescope.internal.registers;

import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.linux.Device;
import dev.cyclescope.internal.linux.DeviceRefusals;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.registers.Register;
import java.util.HashMap;
import java.util.Map;

/// Reaches registers through the kernel's device files, each opened when it is first needed. One thread at a time.
final class DeviceBus implements Bus {
    private static final String MEMORY = "/dev/mem";
    private static final long PAGE_BYTES = 4096;

    private record Opened(String file, boolean writable, long page) {}

    private final Kernel kernel;
    private final Map<Opened, Device> devices = new HashMap<>();

    DeviceBus(Kernel kernel) {
        this.kernel = kernel;
    }

    @Override
    public long read(Register register) {
        try {
            long offset = register instanceof Register.OfMemory ? register.address() % PAGE_BYTES : register.address();
            return device(register, false).read(offset, bytes(register));
        } catch (SystemCallException failure) {
            throw refused("read", register, false, failure);
        }
    }

    @Override
    public void write(Register register, long value) {
        try {
            device(register, true).write(register.address(), bytes(register), value);
        } catch (SystemCallException failure) {
            throw refused("write 0x" + Long.toHexString(value) + " to", register, true, failure);
        }
    }

    private static int bytes(Register register) {
        return register instanceof Register.OfCpu ? Long.BYTES : Integer.BYTES;
    }

    private static String file(Register register) {
        return switch (register) {
            case Register.OfCpu msr -> "/dev/cpu/" + msr.cpu() + "/msr";
            case Register.OfPci pci -> PciDevices.FOLDER + pci.device() + "/config";
            case Register.OfMemory _ -> MEMORY;
        };
    }

    private Device device(Register register, boolean writable) {
        boolean mapped = register instanceof Register.OfMemory;
        return devices.computeIfAbsent(
                new Opened(file(register), writable, mapped ? register.address() & -PAGE_BYTES : 0),
                it -> mapped ? kernel.mapDevice(it.file, it.page, PAGE_BYTES) : kernel.openDevice(it.file, writable));
    }

    private RefusedException refused(String action, Register register, boolean writing, SystemCallException failure) {
        Refusal refusal = DeviceRefusals.of(kernel, file(register), writing, failure);
        boolean hidden = refusal.kind() == Refusal.Kind.UNSUPPORTED && new CpuInfo(kernel).has("hypervisor");
        return RefusedException.cannot(
                action + " " + Setting.describe(register),
                hidden ? DeviceRefusals.ofHypervisor("this access, or the processor faults on it") : refusal);
    }

    @Override
    public void close() {
        devices.values().forEach(Device::close);
        devices.clear();
    }
}

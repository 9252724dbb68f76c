package dev.cyclescope.registers;

/// Where a register is.
public sealed interface Register {
    long address();

    /// The register at another address of the same CPU or device.
    Register at(long address);

    /// The CPU or device, in words.
    String place();

    /// A model-specific register, of 64 bits.
    record OfCpu(int cpu, long address) implements Register {
        @Override
        public Register at(long other) {
            return new OfCpu(cpu, other);
        }

        @Override
        public String place() {
            return "CPU " + cpu;
        }
    }

    /// 32 bits of the configuration space of a PCI device such as `0000:3a:0a.2`.
    record OfPci(String device, long address) implements Register {
        @Override
        public Register at(long other) {
            return new OfPci(device, other);
        }

        @Override
        public String place() {
            return "PCI " + device;
        }
    }

    /// 32 bits at a physical address.
    record OfMemory(long address) implements Register {
        @Override
        public Register at(long other) {
            return new OfMemory(other);
        }

        @Override
        public String place() {
            return "memory";
        }
    }
}

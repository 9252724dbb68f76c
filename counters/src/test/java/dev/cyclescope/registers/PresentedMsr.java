package dev.cyclescope.registers;

import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.registers.Host;
import dev.cyclescope.testing.Checkout;

/// Lets the tests of other packages reach the registers of a machine that they describe.
public final class PresentedMsr {
    private PresentedMsr() {}

    public static Msr of(Kernel kernel) {
        return new Msr(Host.of(kernel, Processor.of(kernel)));
    }

    public static Msr withVendorLists(Kernel kernel) {
        return new Msr(Host.of(kernel, Processor.of(kernel).withLists(Checkout.sharedData("event-lists"))));
    }
}

package dev.cyclescope.doctor;

/// A way of seeing what the processor does.
public enum Mechanism {
    SOFTWARE_EVENTS("software events"),
    KERNEL_MODE("counting in the kernel"),
    WHOLE_CPUS("counting whole CPUs"),
    COUNTERS("hardware counters"),
    USER_READS("user-space reads"),
    SAMPLE_BUFFERS("sample buffers"),
    PEBS("precise samples (PEBS, IBS)"),
    LBR("last branches (LBR)"),
    BTS("branch trace store (BTS)"),
    PT("processor trace (PT)"),
    PTWRITE("PTWRITE"),
    UNCORE("uncore counters"),
    MSRS("MSRs"),
    TRACEPOINTS("tracepoints"),
    BREAKPOINTS("breakpoints"),
    INTERRUPT_DETECTION("interrupt detection");

    private final String title;

    Mechanism(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }
}

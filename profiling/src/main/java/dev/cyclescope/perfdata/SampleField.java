package dev.cyclescope.perfdata;

/// What a sample can hold: the bits of `sample_type`, in order.
public enum SampleField {
    IP,
    TID,
    TIME,
    ADDR,
    READ,
    CALLCHAIN,
    ID,
    CPU,
    PERIOD,
    STREAM_ID,
    RAW,
    BRANCH_STACK,
    REGS_USER,
    STACK_USER,
    WEIGHT,
    DATA_SRC,
    IDENTIFIER,
    TRANSACTION,
    REGS_INTR,
    PHYS_ADDR,
    AUX,
    CGROUP,
    DATA_PAGE_SIZE,
    CODE_PAGE_SIZE,
    WEIGHT_STRUCT;

    @SuppressWarnings("EnumOrdinal")
    public long mask() {
        return 1L << ordinal();
    }
}

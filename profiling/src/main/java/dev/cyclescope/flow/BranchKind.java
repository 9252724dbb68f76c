package dev.cyclescope.flow;

/// How control moved.
public enum BranchKind {
    /// A conditional jump that was taken.
    CONDITIONAL,
    /// Also a call to the next instruction, which only reads its own address.
    JUMP,
    INDIRECT_JUMP,
    CALL,
    RETURN,
    /// A system call or a software interrupt. The target is 0 if the kernel is not traced.
    SYSCALL,
    /// A return from a system call or an interrupt, a far return, or entry to a guest.
    FAR_RETURN,
    /// A far jump or call.
    FAR_JUMP,
    /// An interrupt or a fault. The source is the instruction that had yet to run.
    INTERRUPT,
    /// A transaction was undone. The source is the instruction that had yet to run.
    ABORT,
    /// No branch: one function ran on into the next. Only call tracking sees these.
    FALL_THROUGH,
    /// Tracing starts, or resumes after a gap, at the target. The source is 0.
    BEGIN,
    /// Tracing stops. The source is the instruction that would have been next, or 0 if that is unknown.
    END;

    /// Whether this is an ordinary jump, call or return, as totals of taken branches count them.
    public boolean isNear() {
        return compareTo(RETURN) <= 0;
    }
}

package dev.cyclescope.flow;

/// Something in an execution other than an instruction or a branch.
public sealed interface FlowEvent {
    /// A stretch that could not be followed. It lasts until the next [BranchKind#BEGIN].
    ///
    /// @param offsetBytes where in its buffer the trace went wrong
    /// @param ip the instruction in question, or 0 if there is none
    record Gap(Cause cause, long offsetBytes, long ip) implements FlowEvent {}

    /// A value that the program wrote to the trace, as PTWRITE does.
    ///
    /// @param ip the instruction that wrote it, or 0 if the trace does not tell
    record Value(long payload, int sizeBytes, long ip) implements FlowEvent {}

    /// A change in the processor's state, such as `tsx_begin`, `pip` or `mwait`.
    ///
    /// @param ip where it happened, or 0 if the trace does not tell
    record Notice(String name, long payload, long ip) implements FlowEvent {}

    enum Cause {
        OVERFLOW("the processor dropped packets"),
        LOST_DATA("the trace buffer was full"),
        /// Between two samples or snapshots. This is no error.
        NOT_RECORDED("the recording leaves this out"),
        CORRUPT("the bytes are no packet"),
        MISSING_CODE("no code is known at this address"),
        UNKNOWN_INSTRUCTION("the instruction cannot be decoded"),
        UNKNOWN_RETURN("the call that this return belongs to is not in the trace"),
        MISMATCH("the trace does not fit the code");

        private final String explanation;

        Cause(String explanation) {
            this.explanation = explanation;
        }

        public String explanation() {
            return explanation;
        }
    }
}

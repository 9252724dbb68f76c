package dev.cyclescope.process;

/// How a process ended: with a `code`, or by a `signal` other than 0.
public record Exit(int code, int signal) {
    static Exit ofWaitStatus(int status) {
        return new Exit(status >> 8 & 0xFF, status & 0x7F);
    }

    /// The status as a shell reports it.
    public int status() {
        return signal == 0 ? code : 128 + signal;
    }
}

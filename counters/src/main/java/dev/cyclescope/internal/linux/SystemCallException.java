package dev.cyclescope.internal.linux;

import dev.cyclescope.CyclescopeException;
import java.io.Serial;

/// A failed call to the kernel. Callers that know more turn it into a [Refusal].
public final class SystemCallException extends CyclescopeException {
    @Serial
    private static final long serialVersionUID = 1;

    private final int errno;

    public SystemCallException(String call, int errno) {
        super(call + ": " + Libc.describe(errno));
        this.errno = errno;
    }

    public int errno() {
        return errno;
    }
}

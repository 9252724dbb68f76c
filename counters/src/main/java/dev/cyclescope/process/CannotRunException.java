package dev.cyclescope.process;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import java.io.Serial;

/// A program that could not be started.
public final class CannotRunException extends CyclescopeException {
    @Serial
    private static final long serialVersionUID = 1;

    private final int status;

    CannotRunException(SystemCallException cause) {
        super(String.valueOf(cause.getMessage()), cause);
        status = cause.errno() == Errno.ENOENT ? 127 : 126;
    }

    /// The status that a shell would report.
    public int status() {
        return status;
    }
}

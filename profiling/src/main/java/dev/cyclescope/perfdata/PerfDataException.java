package dev.cyclescope.perfdata;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.perfdata.Bytes;
import java.io.IOException;
import java.io.Serial;

/// A recording that cannot be read or written.
public final class PerfDataException extends CyclescopeException {
    @Serial
    private static final long serialVersionUID = 1;

    PerfDataException(String message) {
        super(message);
    }

    PerfDataException(String action, IOException cause) {
        super(action + ": " + Bytes.reason(cause), cause);
    }
}

package dev.cyclescope.tracing;

import dev.cyclescope.CyclescopeException;
import java.io.Serial;

/// Why a mechanism cannot be used here. Nothing has been started or written, so another may be tried.
final class Unavailable extends CyclescopeException {
    @Serial
    private static final long serialVersionUID = 1;

    Unavailable(String reason) {
        super(reason);
    }
}

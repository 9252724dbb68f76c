package dev.cyclescope;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/// An expected failure. Its message names the cause and, where there is one, the fix.
public class CyclescopeException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    public CyclescopeException(String message) {
        super(message);
    }

    public CyclescopeException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}

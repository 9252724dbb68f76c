package dev.cyclescope.cli;

import java.io.Serial;

/// Options that parse but make no sense. The command then exits with 2.
public final class UsageException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    public UsageException(String message) {
        super(message);
    }
}

package dev.cyclescope.cli;

import dev.cyclescope.CyclescopeException;
import java.io.Serial;
import java.util.function.Supplier;

/// Options that parse but make no sense. The command then exits with 2.
public final class UsageException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    public UsageException(String message) {
        super(message);
    }

    /// Gives what `parser` makes of an option; its failure is bad usage.
    public static <T> T unless(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (CyclescopeException malformed) {
            throw new UsageException(String.valueOf(malformed.getMessage()));
        }
    }
}

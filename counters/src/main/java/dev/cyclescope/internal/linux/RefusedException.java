package dev.cyclescope.internal.linux;

import dev.cyclescope.CyclescopeException;
import java.io.Serial;

/// An event that cannot be counted here.
public final class RefusedException extends CyclescopeException {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient Refusal refusal;

    public RefusedException(String events, Refusal refusal) {
        this(refusal, "count " + events);
    }

    private RefusedException(Refusal refusal, String action) {
        super("cannot " + action + ": " + refusal.text());
        this.refusal = refusal;
    }

    /// For an action other than counting.
    public static RefusedException cannot(String action, Refusal refusal) {
        return new RefusedException(refusal, action);
    }

    public Refusal refusal() {
        return refusal;
    }
}

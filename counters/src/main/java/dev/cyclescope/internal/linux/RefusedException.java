package dev.cyclescope.internal.linux;

import dev.cyclescope.CyclescopeException;
import java.io.Serial;

/// An event that cannot be counted here.
public final class RefusedException extends CyclescopeException {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient Refusal refusal;

    public RefusedException(String events, Refusal refusal) {
        super("cannot count " + events + ": " + refusal.text());
        this.refusal = refusal;
    }

    public Refusal refusal() {
        return refusal;
    }
}

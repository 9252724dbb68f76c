package dev.cyclescope.cli;

/// Passes options on to the setters of a builder.
public final class Setters {
    private Setters() {}

    public static void when(boolean wanted, Runnable setter) {
        if (wanted) {
            setter.run();
        }
    }
}

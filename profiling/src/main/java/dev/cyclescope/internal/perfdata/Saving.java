package dev.cyclescope.internal.perfdata;

/// How every recorder saves.
public final class Saving {
    /// The most that one that is killed leaves unsaved.
    public static final int EVERY_MILLIS = 200;

    private Saving() {}
}

package dev.cyclescope.internal.cpu;

/// Work that takes a region's two stamps itself, so that nothing else comes between them.
public interface StampedWork {
    void call();
}

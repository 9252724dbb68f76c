package dev.cyclescope.internal.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/// The text files that lie beside this package's classes.
final class Resources {
    private Resources() {}

    static String text(String name) {
        try (InputStream in = requireNonNull(Resources.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

package dev.cyclescope.cli.measure;

import dev.cyclescope.CyclescopeException;
import java.io.Serial;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// What the workload threw, with the frames of its own code and none of ours.
final class WorkloadFailure extends CyclescopeException {
    @Serial
    private static final long serialVersionUID = 1;

    private static final int MOST_FRAMES = 8;
    private static final int MOST_CAUSES = 4;

    WorkloadFailure(String when, Throwable thrown) {
        super("the workload failed " + when + ": " + describe(thrown), thrown);
    }

    private static String describe(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MOST_CAUSES)
                .map(cause -> cause
                        + Arrays.stream(cause.getStackTrace())
                                .takeWhile(frame -> !frame.getClassName()
                                        .matches("(dev\\.cyclescope|jdk\\.internal\\.reflect)\\..*"))
                                .limit(MOST_FRAMES)
                                .map(frame -> "\n    in " + frame)
                                .collect(Collectors.joining()))
                .collect(Collectors.joining("\n  caused by "));
    }
}

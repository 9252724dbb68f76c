package dev.cyclescope.tracing;

import dev.cyclescope.process.Child;
import dev.cyclescope.process.Exit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/// The program that a [Tracer] started. Stopping the tracer does not end it.
public final class TracedCommand {
    private final Child child;
    private final CompletableFuture<Exit> exit;

    /// @param released completes when waiting can no longer take a stop from the stepper, with the end if
    ///     that saw it
    TracedCommand(Child child, CompletableFuture<Optional<Exit>> released) {
        this.child = child;
        exit = released.thenCompose(
                end -> end.map(CompletableFuture::completedFuture).orElseGet(child::onExit));
    }

    public int pid() {
        return child.pid();
    }

    /// Passes on a signal that this process received, except a Ctrl-C, which the terminal sends to the program too.
    public void forward(int signal) {
        if (!exit.isDone()) {
            child.forward(signal);
        }
    }

    public CompletableFuture<Exit> onExit() {
        return exit.copy();
    }
}

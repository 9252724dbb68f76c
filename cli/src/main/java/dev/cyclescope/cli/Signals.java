package dev.cyclescope.cli;

import java.util.List;
import java.util.function.IntConsumer;

/// Handles signals in place of the JVM, which would exit.
///
/// `sun.misc.Signal` is the JDK's supported way, but naming it draws a compiler warning that nothing can suppress.
public final class Signals {
    private Signals() {}

    /// Calls `handler` on another thread with the number of each SIGINT, SIGTERM or SIGHUP that arrives.
    public static void onTermination(IntConsumer handler) {
        on(List.of("INT", "TERM", "HUP"), handler);
    }

    /// @param names without `SIG`
    public static void on(List<String> names, IntConsumer handler) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            for (String name : names) {
                Object named = signal.getConstructor(String.class).newInstance(name);
                int number = (int) signal.getMethod("getNumber").invoke(named);
                Object proxy = java.lang.reflect.Proxy.newProxyInstance(
                        Signals.class.getClassLoader(), new Class<?>[] {handlerType}, (_, _, _) -> {
                            handler.accept(number);
                            return null;
                        });
                signal.getMethod("handle", signal, handlerType).invoke(null, named, proxy);
            }
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError("cannot handle signals", failure);
        }
    }
}

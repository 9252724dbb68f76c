package dev.cyclescope.cli.measure;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.measure.Workload;
import java.io.File;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// A Java workload. It gets a class loader of its own, so that its libraries cannot clash with ours.
///
/// @param candidates the classes that it may be, the likeliest first
record JavaTarget(List<String> candidates, List<String> classPath) implements Target {
    private static final List<Class<?>> KINDS = List.of(
            LongSupplier.class,
            IntSupplier.class,
            DoubleSupplier.class,
            BooleanSupplier.class,
            Supplier.class,
            Runnable.class);

    static JavaTarget named(String name, String classPath) {
        return new JavaTarget(List.of(name), entries(classPath.isEmpty() ? "." : classPath));
    }

    static JavaTarget compile(Path source, String classPath, Path scratch) {
        Path classes = scratch.resolve("classes");
        List<String> libraries = entries(classPath);
        return new JavaTarget(
                Javac.compile(source, libraries, classes),
                Stream.concat(Stream.of(classes.toString()), libraries.stream()).toList());
    }

    /// Expands `lib/*` as the java launcher does.
    private static List<String> entries(String classPath) {
        var entries = new ArrayList<String>();
        for (String entry : classPath.isEmpty() ? new String[0] : classPath.split(":", -1)) {
            boolean wildcard = entry.equals("*") || entry.endsWith("/*");
            var place = new File(wildcard ? entry.substring(0, entry.length() - 1) : entry).getAbsoluteFile();
            File[] jars = wildcard
                    ? place.listFiles((_, name) -> name.toLowerCase(Locale.ROOT).endsWith(".jar"))
                    : null;
            Stream.of(jars == null ? new File[] {place} : jars)
                    .map(File::getPath)
                    .sorted()
                    .forEach(entries::add);
        }
        return entries;
    }

    @Override
    public Loaded load(ClassLoader loader) {
        Class<?> type = find(loader);
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            Object instance = constructor.newInstance();
            return new Loaded(workload(instance), instance instanceof AutoCloseable closeable ? closeable : () -> {});
        } catch (InvocationTargetException thrown) {
            throw new WorkloadFailure("in its constructor", requireNonNull(thrown.getCause()));
        } catch (ReflectiveOperationException _) {
            throw new CyclescopeException(
                    type.getName() + " needs a constructor with no parameters, and must not be abstract");
        }
    }

    /// A loader for the classes of all those targets that are Java's, which becomes the calling thread's own.
    static ClassLoader loaderFor(List<Target> targets) {
        URL[] places = targets.stream()
                .flatMap(target -> target instanceof JavaTarget java ? java.classPath.stream() : Stream.<String>empty())
                .map(JavaTarget::url)
                .toArray(URL[]::new);
        var loader = new URLClassLoader(places, ClassLoader.getPlatformClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        return loader;
    }

    private Class<?> find(ClassLoader loader) {
        for (String name : candidates) {
            try {
                Class<?> type = Class.forName(name, false, loader);
                if (KINDS.stream().anyMatch(kind -> kind.isAssignableFrom(type))) {
                    return type;
                }
            } catch (ClassNotFoundException _) {
                throw new CyclescopeException("there is no class " + name + " in " + String.join(":", classPath)
                        + "; give its full name and --class-path, or name a .java file");
            }
        }
        throw new CyclescopeException(candidates.getFirst()
                + " is not a workload; make it implement Runnable, or Supplier or LongSupplier if it has a result");
    }

    private static URL url(String entry) {
        try {
            return new File(entry).toURI().toURL();
        } catch (MalformedURLException impossible) {
            throw new IllegalArgumentException(entry, impossible);
        }
    }

    private static Workload workload(Object instance) {
        return switch (instance) {
            case LongSupplier body -> Workload.ofLong(body);
            case IntSupplier body -> Workload.ofLong(body::getAsInt);
            case DoubleSupplier body -> Workload.ofLong(() -> Double.doubleToRawLongBits(body.getAsDouble()));
            case BooleanSupplier body -> Workload.ofLong(() -> body.getAsBoolean() ? 1 : 0);
            case Supplier<?> body -> Workload.ofResult(body);
            default -> Workload.of((Runnable) instance);
        };
    }
}

package dev.cyclescope.cli.measure;

import static java.util.Objects.requireNonNull;

import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import dev.cyclescope.CyclescopeException;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/// Compiles a workload's source file, and those beside it that it uses.
final class Javac {
    private static final Pattern PACKAGE = Pattern.compile("(?m)^\\s*package\\s+([\\w.]+)\\s*;");

    private Javac() {}

    /// Returns the names of the file's top-level classes, the one that it is named after first.
    static List<String> compile(Path source, List<String> classPath, Path classes) {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new CyclescopeException("this Java has no compiler; use a JDK, or name a class and --class-path");
        }
        String text = read(source);
        var unit = new SimpleJavaFileObject(source.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }

            // As with `java Foo.java`, the class need not be named after the file.
            @Override
            public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
                return kind == JavaFileObject.Kind.SOURCE && !simpleName.equals("module-info");
            }

            @Override
            public String getName() {
                return source.toString();
            }
        };
        var messages = new StringWriter();
        var options = List.of(
                "-d",
                classes.toString(),
                "-proc:none",
                "-nowarn",
                "-Xmaxerrs",
                "10",
                "-Xprefer:source",
                "-sourcepath",
                root(source, text).toString(),
                "-cp",
                classPath.isEmpty() ? classes.toString() : String.join(":", classPath));
        var task = (JavacTask) compiler.getTask(messages, null, null, options, null, List.of(unit));
        var names = new ArrayList<String>();
        task.addTaskListener(new TaskListener() {
            @Override
            public void finished(TaskEvent event) {
                if (event.getKind() == TaskEvent.Kind.ANALYZE
                        && event.getSourceFile().toUri().equals(unit.toUri())) {
                    names.add(event.getTypeElement().getQualifiedName().toString());
                }
            }
        });
        if (!task.call() || names.isEmpty()) {
            throw new CyclescopeException(source
                    + (messages.getBuffer().isEmpty()
                            ? " holds no class"
                            : " does not compile:\n"
                                    + messages.toString().replace('\t', ' ').strip()));
        }
        String stem = source.getFileName().toString().replaceFirst("(?i)\\.java$", "");
        names.sort(Comparator.comparing(name -> !("." + name).endsWith("." + stem)));
        return names;
    }

    /// Editors on Windows put a byte order mark first, which javac refuses.
    private static String read(Path source) {
        try {
            return Files.readString(source).replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException _) {
            throw new CyclescopeException(source + " is not in UTF-8; save it so");
        } catch (IOException failure) {
            throw new CyclescopeException("cannot read " + source + ": " + failure.getMessage(), failure);
        }
    }

    /// The top of the source tree, if the file lies where its package says, and otherwise its own folder.
    private static Path root(Path source, String text) {
        Path folder = requireNonNull(source.toAbsolutePath().normalize().getParent());
        Matcher declared = PACKAGE.matcher(text);
        Path relative = Path.of(declared.find() ? declared.group(1).replace('.', '/') : "");
        return folder.endsWith(relative)
                ? folder.resolve("../".repeat(relative.getNameCount())).normalize()
                : folder;
    }
}

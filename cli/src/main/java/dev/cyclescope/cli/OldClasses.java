package dev.cyclescope.cli;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/// Gives the classes in a jar stack maps and the version of Java 8. The AOT cache leaves out older ones, such as
/// picocli's, and loading those took longer than the rest of a short command.
final class OldClasses {
    private OldClasses() {}

    /// The jar is the argument, and must be on the class path too.
    public static void main(String[] arguments) throws IOException {
        ClassFile files = ClassFile.of(ClassFile.StackMapsOption.GENERATE_STACK_MAPS);
        ClassTransform version = (builder, part) -> builder.with(
                part instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0) : part);
        ClassTransform upgrade = version.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));
        try (var jar = FileSystems.newFileSystem(Path.of(arguments[0]));
                var entries = Files.walk(jar.getPath("/"))) {
            for (Path entry : entries.filter(path -> path.toString().matches("/(?!META-INF).*\\.class"))
                    .toList()) {
                Files.write(entry, files.transformClass(files.parse(entry), upgrade));
            }
        }
    }
}

package dev.cyclescope.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// Compiles C, with warnings as errors.
public enum Gcc {
    HOST("gcc"),
    ARM64("aarch64-linux-gnu-gcc");

    private final String compiler;

    Gcc(String compiler) {
        this.compiler = compiler;
    }

    public Path program(String source, String... options) {
        return compile(source, Scratch.folder().resolve("program"), options);
    }

    public Path library(String source) {
        return library(source, Scratch.folder().resolve("libtest.so"));
    }

    public Path library(String source, Path output) {
        return compile(source, output, "-shared", "-fPIC");
    }

    public Path compile(String source, Path output, String... options) {
        var command = new ArrayList<>(List.of(compiler, "-O2", "-Wall", "-Wextra", "-Werror", "-o", output.toString()));
        command.add(Scratch.file("source.c", source).toString());
        command.addAll(List.of(options));
        Outcome.of(command).output();
        return output;
    }
}

package dev.cyclescope.pt;

import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/// A folder that `tools/pt-synth` has made: the trace of a real program, and what truly ran. It needs x86-64.
public record Synth(Path folder) {
    public static Synth of(String options, Object... command) {
        return into(Scratch.folder(), options, command);
    }

    public static Synth into(Path folder, String options, Object... command) {
        var line = new ArrayList<>(List.of(
                "env", "PYTHONHASHSEED=0", "PERL_HASH_SEED=0", tool("pt-synth").toString()));
        Stream.of(options.split(" ", -1)).filter(word -> !word.isEmpty()).forEach(line::add);
        line.addAll(List.of(folder.toString(), "--"));
        Stream.of(command).forEach(word -> line.add(word.toString()));
        Outcome.of(line).output();
        return new Synth(folder);
    }

    /// Builds one of pt-synth's own programs.
    public static Path compile(String name) {
        Path program = Scratch.folder().resolve(name);
        Outcome.of("gcc", "-O2", "-o", program, tool("programs/" + name + ".c")).output();
        return program;
    }

    public static Path tool(String name) {
        return Checkout.resolve("tools/pt-synth/" + name);
    }

    public Path perfData() {
        return folder.resolve("perf.data");
    }

    public Path raw() {
        return folder.resolve("trace.pt");
    }

    public Path images() {
        return folder.resolve("images.tsv");
    }

    /// The lines of one of its files, split into words.
    public List<List<String>> table(String name) {
        try {
            return Files.readAllLines(folder.resolve(name)).stream()
                    .map(line -> List.of(line.split("\\s", -1)))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public long truth(String name) {
        return number(table("truth.txt").stream()
                .filter(line -> line.getFirst().equals(name))
                .findFirst()
                .orElseThrow()
                .get(1));
    }

    public static long number(String text) {
        return text.startsWith("0x") ? Long.parseUnsignedLong(text.substring(2), 16) : Long.parseLong(text);
    }

    /// How pt-synth sums up a list of addresses or payloads.
    public static long digest(long digest, long value) {
        return digest * 0x100000001b3L + value;
    }
}

package dev.cyclescope.tracing;

import dev.cyclescope.internal.pt.TraceBytes;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// What pt-synth made of a run, in the shape that a [FakeAuxKernel] takes.
public record Synthesized(Path folder) {
    public static Synthesized of(Path program) {
        return run("--timing", program.toString());
    }

    public static Synthesized withoutTimes(Path program, String... arguments) {
        return run("--noretcomp", program.toString(), arguments);
    }

    private static Synthesized run(String option, String program, String... arguments) {
        Path folder = Scratch.folder().resolve("trace");
        var command = new ArrayList<>(List.of(
                Checkout.resolve("tools/pt-synth/pt-synth").toString(),
                option,
                "--psb-period",
                "1024",
                folder.toString(),
                "--",
                program));
        command.addAll(List.of(arguments));
        Outcome.of(command).output();
        return new Synthesized(folder);
    }

    public Path recording() {
        return folder.resolve("perf.data");
    }

    public long truth(String name) {
        return lines("truth.txt").stream()
                .filter(line -> line.startsWith(name + " "))
                .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1)))
                .findFirst()
                .orElseThrow();
    }

    /// The packets, cut before each PSB. Hardware too stops only between packets.
    public List<MemorySegment> pieces() {
        try {
            MemorySegment packets = MemorySegment.ofArray(Files.readAllBytes(folder.resolve("trace.pt")));
            var bytes = new TraceBytes(List.of(packets));
            var pieces = new ArrayList<MemorySegment>();
            for (long from = 0, to; from < packets.byteSize(); from = to) {
                to = bytes.nextPsb(from + 16);
                pieces.add(packets.asSlice(from, to - from));
            }
            return pieces;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /// Writes the records with which the program would have begun.
    public void start(FakeAuxKernel.Buffer buffer) {
        buffer.record(new SideBand.Comm(buffer.pid, buffer.tid, "program", false), 1);
        for (String line : lines("images.tsv")) {
            String[] fields = line.split("\t", -1);
            if (fields[0].matches("(0x)?\\p{XDigit}+")) {
                buffer.record(
                        new SideBand.Mmap(
                                buffer.pid,
                                buffer.tid,
                                hex(fields[0]),
                                hex(fields[2]),
                                hex(fields[1]),
                                true,
                                "",
                                fields[3]),
                        2);
            }
        }
        buffer.enter(3);
    }

    private static long hex(String text) {
        return Long.parseLong(text.replace("0x", ""), 16);
    }

    private List<String> lines(String file) {
        try {
            return Files.readAllLines(folder.resolve(file));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

package dev.cyclescope.tracing;

import dev.cyclescope.internal.pt.TraceBytes;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.pt.Synth;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/// What pt-synth made of a run, in the shape that a [FakeAuxKernel] takes.
public record Synthesized(Synth synth) {
    public static Synthesized of(Path program) {
        return new Synthesized(Synth.of("--timing --psb-period 1024", program));
    }

    public static Synthesized withoutTimes(Path program, String... arguments) {
        return new Synthesized(Synth.of(
                "--noretcomp --psb-period 1024",
                Stream.concat(Stream.of(program), Stream.of(arguments)).toArray()));
    }

    public Path recording() {
        return synth.perfData();
    }

    public long truth(String name) {
        return synth.truth(name);
    }

    /// The packets, cut before each PSB. Hardware too stops only between packets.
    public List<MemorySegment> pieces() {
        try {
            MemorySegment packets = MemorySegment.ofArray(Files.readAllBytes(synth.raw()));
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
        for (List<String> image : synth.table("images.tsv")) {
            long[] numbers = image.stream().limit(3).mapToLong(Synth::number).toArray();
            buffer.record(
                    new SideBand.Mmap(
                            buffer.pid, buffer.tid, numbers[0], numbers[2], numbers[1], true, "", image.get(3)),
                    2);
        }
        buffer.enter(3);
    }
}

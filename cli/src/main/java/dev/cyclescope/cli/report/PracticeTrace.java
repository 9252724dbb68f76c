package dev.cyclescope.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.RecordType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.SplittableRandom;

/// An Intel PT recording of a tiny program, for the launcher's training run. Few machines can record a real one.
public final class PracticeTrace {
    ///     1000 call 1010     1007 call rax     1010 jne 1013
    ///     1005 jne 1000      1009 jmp rax      1012 nop
    ///                        100b syscall      1013 ret
    private static final String CODE = "e80b000000 75f9 ffd0 ffe0 0f05 909090 7501 90 c3";

    /// PSB, TSC, TMA, CBR, MODE.Exec, FUP 1000, PSBEND.
    private static final String SYNC =
            "0282".repeat(8) + "19 01000000000000 0273 0000000000 0203 1e00 9901 3d0010 0223";

    private static final int ROUNDS = 60_000;
    private static final int ROUNDS_PER_SYNC = 400;
    private static final int MMAP = 1;
    private static final int HEADER_ATTR = 64;
    private static final int ATTR_BYTES = 64;

    private PracticeTrace() {}

    /// Returns the recording's name.
    public static String writeInto(Path folder) {
        Path code = folder.resolve("practice.code").toAbsolutePath();
        Path recording = folder.resolve("practice.data");
        ReportFile.write(code, out -> out.write(hex(CODE)));
        ReportFile.write(recording, out -> {
            byte[] path = (code + "\0").getBytes(UTF_8);
            byte[] packets = packets();
            out.write("PERFILE2".getBytes(UTF_8));
            out.write(words(16));
            out.write(record(HEADER_ATTR, words(8 | (long) ATTR_BYTES << 32), new byte[ATTR_BYTES]));
            out.write(record(
                    RecordType.AUXTRACE_INFO,
                    words(AuxTraceInfo.INTEL_PT, 8, 0, 1, 0, 1),
                    words(0, 0, 0, 0, 0, 0, 0, 8, 1, 0, 20)));
            out.write(
                    record(MMAP, words(1 | 1L << 32, 0x1000, 0x1000, 0), Arrays.copyOf(path, (path.length + 7) & -8)));
            out.write(record(RecordType.AUXTRACE, words(packets.length, 0, 0), words(1L << 32, 0xffff_ffffL)));
            out.write(packets);
        });
        return recording.toString();
    }

    private static byte[] packets() {
        var random = new SplittableRandom(1);
        var packets = new StringBuilder();
        for (int round = 0; round < ROUNDS; round++) {
            packets.append(round % ROUNDS_PER_SYNC == 0 ? SYNC : round % 40 == 0 ? "59 01 00" : "");
            // Some turns of the loop, each with a CYC and a TNT, then the last turn and the indirect call.
            packets.append((random.nextBoolean() ? "1b 16" : "ff02 1e").repeat(random.nextInt(3)));
            packets.append("14 2d1010").append(random.nextBoolean() ? "0a" : "0e");
            packets.append(
                    random.nextInt(500) == 0
                            ? "2d0b10 01 310010"
                            : random.nextBoolean() ? "4d00100000" : "6d001000000000");
        }
        return hex(packets.toString());
    }

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }

    private static byte[] words(long... values) {
        var bytes = ByteBuffer.allocate(Long.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(values);
        return bytes.array();
    }

    private static byte[] record(int type, byte[] start, byte[] rest) {
        int size = Long.BYTES + start.length + rest.length;
        return ByteBuffer.allocate(size)
                .put(words(type | (long) size << 48))
                .put(start)
                .put(rest)
                .array();
    }
}

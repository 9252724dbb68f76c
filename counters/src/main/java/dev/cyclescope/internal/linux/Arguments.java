package dev.cyclescope.internal.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/// Turns a command's words into the bytes that a child is given.
final class Arguments {
    private static final Charset CHARSET = Charset.forName(System.getProperty("native.encoding"));
    private static final char UNDECODABLE = '\uFFFD';

    private Arguments() {}

    /// The JVM mangles those of its own arguments that are not in the locale's encoding, as any beyond ASCII are
    /// with `LANG` unset. A command passed on from there gets the original bytes. They are matched from the end,
    /// since different words can be mangled alike.
    static List<byte[]> encode(List<String> words) {
        var encoded = new ArrayList<byte[]>();
        List<byte[]> own = words.stream().anyMatch(word -> word.indexOf(UNDECODABLE) >= 0) ? own() : List.of();
        int unused = own.size();
        for (String word : words.reversed()) {
            int at = word.indexOf(UNDECODABLE) < 0 ? -1 : unused - 1;
            while (at >= 0 && !new String(own.get(at), CHARSET).equals(word)) {
                at--;
            }
            unused = at < 0 ? unused : at;
            encoded.add(
                    at >= 0 ? own.get(at) : word.getBytes(CHARSET.newEncoder().canEncode(word) ? CHARSET : UTF_8));
        }
        Collections.reverse(encoded);
        return encoded;
    }

    private static List<byte[]> own() {
        try {
            String line = Files.readString(Path.of("/proc/self/cmdline"), StandardCharsets.ISO_8859_1);
            return Stream.of(line.split("\0", -1))
                    .map(word -> word.getBytes(StandardCharsets.ISO_8859_1))
                    .toList();
        } catch (IOException _) {
            return List.of();
        }
    }
}

package dev.cyclescope.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.flow.Functions;
import dev.cyclescope.internal.flow.MappedCode;
import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.symbols.SymbolOptions;
import dev.cyclescope.symbols.Symbols;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Code that you place at addresses yourself, from files or from memory. A later image hides an earlier one.
///
/// ```java
/// CodeSpace code = new CodeImages().addMemory(0x1000, MemorySegment.ofArray(bytes),
/// "stub").build(SymbolOptions.DEFAULT);
/// ```
public final class CodeImages {
    private static final int PID = 1;
    private static final long MAX_LIST_BYTES = 16 << 20;
    private static final Pattern LINE =
            Pattern.compile("(?i)" + "\"?(?:0x)?([0-9a-f]{1,16})\"?[\\s,;]+".repeat(3) + "\"?([^\\t]+?)\"?(?:\\t.*)?");

    private record Piece(long address, MemorySegment bytes, TracedFunction function) {}

    private final List<SideBand.Mmap> files = new ArrayList<>();
    private final List<Piece> pieces = new ArrayList<>();

    /// Reads lines of address, file offset, size and path. The numbers are in hex, and a relative path starts from the
    /// list's folder. Blank lines, lines that start with `#`, and a line of headings are skipped.
    public static CodeImages read(Path list) {
        var images = new CodeImages();
        List<String> lines = lines(list);
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i).strip();
            Matcher fields = LINE.matcher(line);
            if (fields.matches()) {
                images.addFile(hex(fields, 1), hex(fields, 2), hex(fields, 3), sibling(list, fields.group(4), i + 1));
            } else if (!line.isEmpty()
                    && !line.startsWith("#")
                    && !line.toLowerCase(Locale.ROOT).matches("\"?addr.*")) {
                throw new CyclescopeException(list + ":" + (i + 1)
                        + ": expected an address, a file offset and a size in hex, and then a path, in UTF-8");
            }
        }
        if (images.files.isEmpty()) {
            throw new CyclescopeException(list + " lists no image");
        }
        return images;
    }

    private static List<String> lines(Path list) {
        try (InputStream in = Files.newInputStream(list)) {
            byte[] bytes = in.readNBytes((int) MAX_LIST_BYTES + 1);
            if (bytes.length > MAX_LIST_BYTES) {
                throw new CyclescopeException(list + " is over 16 MiB, too large for a list of images");
            }

            return new String(bytes, UTF_8).replace("\ufeff", "").lines().toList();
        } catch (IOException failure) {
            throw new CyclescopeException("cannot read " + list + ": " + Bytes.reason(failure), failure);
        }
    }

    private static long hex(Matcher fields, int group) {
        return Long.parseUnsignedLong(fields.group(group), 16);
    }

    private static Path sibling(Path list, String name, int line) {
        try {
            return list.toAbsolutePath().resolveSibling(name);
        } catch (InvalidPathException _) {
            throw new CyclescopeException(list + ":" + line + ": that is no path");
        }
    }

    /// Its functions are named from the file's symbols. A file that cannot be read gives gaps, and a warning.
    public CodeImages addFile(long address, long fileOffset, long sizeBytes, Path file) {
        files.add(new SideBand.Mmap(
                PID,
                PID,
                address,
                sizeBytes,
                fileOffset,
                true,
                "",
                file.toAbsolutePath().toString()));
        return this;
    }

    /// One function. The bytes are not copied, and other threads will read them. Memory hides files.
    public CodeImages addMemory(long address, MemorySegment bytes, String name) {
        pieces.add(
                new Piece(address, bytes, new TracedFunction(name, "[memory]", address, address + bytes.byteSize())));
        return this;
    }

    public CodeSpace build(SymbolOptions options) {
        var symbols = new Symbols(options);
        files.forEach(file -> symbols.map(file, 0));
        return new Built(symbols, pieces);
    }

    /// The images as they were when built.
    private static final class Built implements CodeSpace {
        private final Symbols symbols;
        private final MappedCode mapped;
        private final NavigableMap<Long, Piece> pieces = new TreeMap<>();

        private Built(Symbols symbols, List<Piece> added) {
            this.symbols = symbols;
            mapped = new MappedCode(symbols.space(PID, Records.ABSENT), new Functions());
            added.forEach(piece -> pieces.put(piece.address, piece));
        }

        private @Nullable Piece pieceAt(long address) {
            Map.Entry<Long, Piece> below = pieces.floorEntry(address);
            return below != null && below.getValue().function.contains(address) ? below.getValue() : null;
        }

        @Override
        public int read(long address, byte[] destination) {
            Piece piece = pieceAt(address);
            return piece == null
                    ? mapped.read(address, destination)
                    : MappedCode.copy(piece.bytes, address - piece.address, destination);
        }

        @Override
        public TracedFunction functionAt(long address) {
            Piece piece = pieceAt(address);
            return piece == null ? mapped.functionAt(address) : piece.function;
        }

        @Override
        public List<String> warnings() {
            return symbols.warnings();
        }
    }
}

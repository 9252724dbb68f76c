package dev.cyclescope.symbols;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.cyclescope.CyclescopeException;
import java.lang.foreign.MemorySegment;

/// Reads a perf map: a line `START SIZE name` for each piece of generated code. Other lines are passed over.
final class PerfMap {
    private static final int LARGEST_BYTES = 1 << 30;

    private PerfMap() {}

    static void read(MemorySegment content, long since, JitSymbols into) {
        if (content.byteSize() > LARGEST_BYTES) {
            throw new CyclescopeException("a perf map has " + content.byteSize() + " bytes, and the limit is 1 GiB");
        }
        var lines = new TextLines(content.toArray(JAVA_BYTE));
        while (lines.next()) {
            long start = lines.hex();
            long size = lines.hex();
            int name = lines.position();
            if (lines.isWellFormed() && lines.at(name) > ' ') {
                into.add(start, size, since, () -> lines.restOfLine(name));
            }
        }
    }
}

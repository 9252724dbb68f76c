package dev.cyclescope.internal.flow;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.TracedFunction;
import dev.cyclescope.symbols.AddressSpace;
import dev.cyclescope.symbols.Mapping;
import java.lang.foreign.MemorySegment;

/// The code in a process's mappings.
public final class MappedCode implements CodeSpace {
    private final AddressSpace space;
    private final Functions functions;

    public MappedCode(AddressSpace space, Functions functions) {
        this.space = space;
        this.functions = functions;
    }

    @Override
    public int read(long address, byte[] destination) {
        Mapping mapping = space.mappingAt(address);
        return mapping == null ? 0 : copy(mapping.code(), address - mapping.start(), destination);
    }

    /// Copies what there is from `offset` on, and returns how much that was.
    public static int copy(MemorySegment code, long offset, byte[] destination) {
        if (offset < 0 || offset >= code.byteSize()) {
            return 0;
        }
        int count = (int) Math.min(destination.length, code.byteSize() - offset);
        MemorySegment.copy(code, JAVA_BYTE, offset, destination, 0, count);
        return count;
    }

    @Override
    public TracedFunction functionAt(long address) {
        return functions.at(space, address);
    }
}

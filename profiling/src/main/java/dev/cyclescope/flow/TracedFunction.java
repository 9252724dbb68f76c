package dev.cyclescope.flow;

import dev.cyclescope.profile.Frame;

/// A function where it is loaded, or all the code of a file that is in no known function.
///
/// @param module the short name of its file
/// @param end the address after its last byte; this and `start` are 0 for code in no known function
public record TracedFunction(String name, String module, long start, long end) {
    public Frame frame() {
        return new Frame(name, module);
    }

    public boolean contains(long address) {
        return Long.compareUnsigned(address - start, end - start) < 0;
    }
}

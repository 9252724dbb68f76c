package dev.cyclescope.flow;

/// A function where it is loaded, or all the code of a file that is in no known function.
///
/// @param module the short name of its file
/// @param end the address after its last byte; this and `start` are 0 for code in no known function
public record TracedFunction(String name, String module, long start, long end) {
    public boolean contains(long address) {
        return Long.compareUnsigned(address - start, end - start) < 0;
    }
}

package dev.cyclescope.symbols;

/// A function or a variable, at the address that it had in the process.
public record Symbol(String name, long start, long sizeBytes) {
    public boolean contains(long address) {
        return Long.compareUnsigned(address - start, sizeBytes) < 0;
    }
}

package dev.cyclescope.internal.causes;

/// Some iterations, in the order that they ran.
public interface Rows {
    int size();

    /// The number of the iteration at this position.
    long iteration(int position);

    void read(int position, Row into);

    /// A row to read into.
    Row newRow();
}

package dev.cyclescope.profile;

/// What tells one row of a report from another.
public enum SortKey {
    COMM,
    PID,
    TID,
    CPU,
    DSO,
    /// Functions of one name in different files stay apart.
    SYMBOL
}

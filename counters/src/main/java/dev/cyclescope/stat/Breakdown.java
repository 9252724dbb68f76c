package dev.cyclescope.stat;

/// How the counts of [Target.Cpus] are divided into [Section]s.
public enum Breakdown {
    NONE,
    SOCKET,
    CORE,
    CPU
}

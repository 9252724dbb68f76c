package dev.cyclescope.flow;

/// A thread on a CPU, with the code that it could run then. An id that the recording lacks is -1.
public record TracedThread(int pid, int tid, int cpu, String command, CodeSpace code) {}

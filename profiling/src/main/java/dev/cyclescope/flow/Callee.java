package dev.cyclescope.flow;

/// A function that a [CallTracker] has met.
///
/// @param number counts from 0, so that a sink can keep its own facts in an array
/// @param isStub whether it only passes calls on, as a PLT entry or a retpoline does
public record Callee(int number, TracedFunction function, boolean isStub, boolean inKernel) {}

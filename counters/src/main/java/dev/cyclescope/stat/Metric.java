package dev.cyclescope.stat;

/// A figure derived from counts, such as instructions per cycle.
///
/// @param name a fixed name such as `ipc`
/// @param words what follows the figure in a sentence, such as "of branches"
/// @param fraction whether it is a part of a whole, and best shown as a percentage
/// @param event the name of the event that it says most about
public record Metric(String name, double value, String words, boolean fraction, String event) {}

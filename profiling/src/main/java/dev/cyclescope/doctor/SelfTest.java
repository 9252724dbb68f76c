package dev.cyclescope.doctor;

/// What came of counting a loop whose counts are known.
///
/// @param detail the counts that were expected and seen, or why the test could not run
public record SelfTest(String name, Verdict verdict, String detail) {
    public enum Verdict {
        PASSED,
        FAILED,
        /// The machine, or this user, lacks the mechanism.
        SKIPPED
    }
}

package dev.cyclescope.tracing;

/// The ways to record every branch, cheapest first.
public enum TraceMechanism {
    PT("Intel PT", "usually a few percent slower"),
    BTS("Intel BTS", "tens of times slower"),
    STEP("stepping", "a stop for about every branch, some 10,000 times slower");

    private final String title;
    private final String slowdown;

    TraceMechanism(String title, String slowdown) {
        this.title = title;
        this.slowdown = slowdown;
    }

    public String title() {
        return title;
    }

    /// Roughly what it does to the traced code, in words.
    public String slowdown() {
        return slowdown;
    }
}

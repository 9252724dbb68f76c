package dev.cyclescope.profile;

/// The values of a function, a file or a thread. The parts of `origin` and `frame` that are no key are empty or -1.
public final class Row {
    private final Origin origin;
    private final Frame frame;
    final long[] self;
    final long[] total;

    Row(Origin origin, Frame frame, int metrics) {
        this.origin = origin;
        this.frame = frame;
        this.self = new long[metrics];
        this.total = new long[metrics];
    }

    public Origin origin() {
        return origin;
    }

    public Frame frame() {
        return frame;
    }

    /// In its own code.
    public long self(int metric) {
        return self[metric];
    }

    /// While it was on the stack. Recursion counts once.
    public long total(int metric) {
        return total[metric];
    }

    void add(Profile profile, int node, long[] totals, boolean outermost) {
        for (int metric = 0; metric < self.length; metric++) {
            self[metric] += profile.self(node, metric);
            total[metric] += outermost ? totals[node * self.length + metric] : 0;
        }
    }
}

package dev.cyclescope.profile;

import java.util.Arrays;

/// The way down a profile, which itself only links upwards. It does not recurse, since stacks can be very deep.
final class Walk {
    interface Visitor {
        /// Returns whether to visit what lies below.
        boolean enter(int node);

        default void leave(int node) {}
    }

    private final Profile profile;
    /// Indexed by a node plus one, so that the roots are the children of `NONE`.
    private final int[] firstChild;

    private final int[] nextSibling;

    Walk(Profile profile) {
        this.profile = profile;
        this.firstChild = new int[profile.size() + 1];
        this.nextSibling = new int[profile.size()];
        Arrays.fill(firstChild, Profile.NONE);
        for (int node = profile.size() - 1; node >= 0; node--) {
            nextSibling[node] = firstChild[profile.parent(node) + 1];
            firstChild[profile.parent(node) + 1] = node;
        }
    }

    int firstChild(int node) {
        return firstChild[node + 1];
    }

    int nextSibling(int node) {
        return nextSibling[node];
    }

    void depthFirst(Visitor visitor) {
        for (int node = firstChild(Profile.NONE); node != Profile.NONE; ) {
            node = step(node, visitor);
        }
    }

    private int step(int entered, Visitor visitor) {
        if (visitor.enter(entered) && firstChild(entered) != Profile.NONE) {
            return firstChild(entered);
        }
        for (int node = entered; node != Profile.NONE; node = profile.parent(node)) {
            visitor.leave(node);
            if (nextSibling[node] != Profile.NONE) {
                return nextSibling[node];
            }
        }
        return Profile.NONE;
    }
}

package dev.cyclescope.overhead;

import java.util.Locale;

/// A mechanism whose cost can be measured.
public enum Instrument {
    READ(1),
    SAMPLING(12),
    BTS(2),
    STEP(2),
    PT(3),
    PTWRITE(2);

    /// Its share of the time limit, against those of the others.
    final int weight;

    Instrument(int weight) {
        this.weight = weight;
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package dev.cyclescope.measure;

import java.util.function.IntConsumer;

/// Once compiled, a negative argument deoptimizes it.
final class Trap implements IntConsumer {
    int result;

    @Override
    public void accept(int value) {
        result = value < 0 ? value * value : value + 1;
    }
}

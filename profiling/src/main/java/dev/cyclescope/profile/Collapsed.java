package dev.cyclescope.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.agrona.collections.IntArrayList;

/// Writes a profile as collapsed stacks: a line `comm;outer;inner count` for each.
public final class Collapsed {
    private final Profile profile;
    private final byte[][] labels;
    private final IntArrayList lengths = new IntArrayList();
    private byte[] line = new byte[4096];
    private int length;

    private Collapsed(Profile profile, UnaryOperator<String> spelling) {
        this.profile = profile;
        this.labels = Stream.concat(
                        profile.frames().stream().map(Frame::label),
                        profile.origins().stream().map(Origin::comm))
                .map(label -> spelling.apply(plain(label)).getBytes(UTF_8))
                .toArray(byte[][]::new);
    }

    public static void write(Profile profile, int metric, OutputStream out) {
        write(profile, metric, 0, UnaryOperator.identity(), out);
    }

    /// @param leastShare a callee with a smaller share of the whole counts as its caller's own code
    static void write(
            Profile threads, int metric, double leastShare, UnaryOperator<String> spelling, OutputStream out) {
        Profile profile = threads.select(origin -> origin.keeping(Set.of()), _ -> true);
        var writer = new Collapsed(profile, spelling);
        var walk = new Walk(profile);
        long[] totals = profile.totals();
        int width = profile.metrics().size();
        long least = Math.max(1, (long) (leastShare * (double) profile.sum(metric)));
        walk.depthFirst(new Walk.Visitor() {
            @Override
            public boolean enter(int node) {
                writer.push(node);
                long own = totals[node * width + metric];
                if (own < least) {
                    return false;
                }
                for (int child = walk.firstChild(node); child != Profile.NONE; child = walk.nextSibling(child)) {
                    own -= totals[child * width + metric] < least ? 0 : totals[child * width + metric];
                }
                writer.print(own, out);
                return true;
            }

            @Override
            public void leave(int node) {
                writer.length = writer.lengths.popInt();
            }
        });
    }

    /// The format has no way to quote its separators.
    private static String plain(String label) {
        var plain = new StringBuilder();
        label.chars()
                .forEach(c -> plain.append(
                        c == ';' ? ':' : Character.isISOControl(c) || c == 0x2028 || c == 0x2029 ? '?' : (char) c));
        return plain.isEmpty() ? "?" : plain.toString();
    }

    private void push(int node) {
        byte[] label = labels[
                profile.number(node)
                        + (profile.parent(node) == Profile.NONE
                                ? labels.length - profile.origins().size()
                                : 0)];
        lengths.addInt(length);
        if (length + label.length >= line.length) {
            line = Arrays.copyOf(line, 2 * (length + label.length));
        }
        System.arraycopy(label, 0, line, length, label.length);
        length += label.length;
        line[length++] = ';';
    }

    private void print(long value, OutputStream out) {
        try {
            if (value > 0) {
                out.write(line, 0, length - 1);
                out.write((" " + value + "\n").getBytes(UTF_8));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

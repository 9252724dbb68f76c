package dev.cyclescope.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import one.convert.Arguments;
import one.convert.FlameGraph;

/// Writes a profile as a flame graph: one HTML file that needs no other.
public final class Flame {
    /// A frame this narrow is still a few pixels wide after zooming in a hundred times.
    private static final double LEAST_SHARE = 2e-5;

    private Flame() {}

    public static void write(Profile profile, int metric, OutputStream out) throws IOException {
        var stacks = new ByteArrayOutputStream();
        Collapsed.write(profile, metric, LEAST_SHARE, Flame::inert, stacks);
        var arguments = new Arguments();
        arguments.title =
                (profile.title() + " " + profile.metrics().get(metric).name()).replaceAll("[^\\w:/=,. -]", "?");
        var graph = new FlameGraph(arguments);
        graph.parseCollapsed(new InputStreamReader(new ByteArrayInputStream(stacks.toByteArray()), UTF_8));
        var page = new PrintStream(out, false, UTF_8);
        graph.dump(page);
        if (page.checkError()) {
            throw new IOException("the write failed");
        }
    }

    /// Names go into a script element as they are, where only these two pairs could begin markup.
    private static String inert(String name) {
        return name.replace("</", "< /").replace("<!", "< !");
    }
}

package dev.cyclescope.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;

/// Writes a profile in pprof's format, a gzipped `perftools.profiles.Profile` message, with all its metrics.
public final class Pprof {
    /// A protocol buffer under construction.
    private static final class Message extends ByteArrayOutputStream {
        Message varint(long value) {
            long rest = value;
            for (; (rest & -128) != 0; rest >>>= 7) {
                put((int) rest | 128);
            }
            put((int) rest);
            return this;
        }

        /// Without the lock that `write` takes.
        private void put(int value) {
            buf = count == buf.length ? Arrays.copyOf(buf, 2 * count) : buf;
            buf[count++] = (byte) value;
        }

        Message number(int field, long value) {
            return varint((long) field << 3).varint(value);
        }

        Message nested(int field, Message content) {
            varint(((long) field << 3) | 2).varint(content.count).write(content.buf, 0, content.count);
            return this;
        }
    }

    private final Profile profile;
    private final OutputStream out;
    private final Numbering<String> strings = new Numbering<>();

    private Pprof(Profile profile, OutputStream out) {
        this.profile = profile;
        this.out = out;
        strings.of("");
    }

    public static void write(Profile profile, int defaultMetric, OutputStream out) throws IOException {
        var gzip = new GZIPOutputStream(out, 1 << 16) {
            {
                def.setLevel(1);
            }
        };
        var buffered = new BufferedOutputStream(gzip, 1 << 16);
        new Pprof(profile, buffered).write(defaultMetric);
        buffered.flush();
        gzip.finish();
    }

    private void write(int defaultMetric) throws IOException {
        for (Metric metric : profile.metrics()) {
            emit(1, new Message().number(1, strings.of(metric.name())).number(2, strings.of(metric.unit())));
        }
        for (int node = 0; node < profile.size(); node++) {
            writeSample(node);
        }
        var dsos = new Numbering<String>();
        for (int id = 1; id <= profile.frames().size(); id++) {
            Frame frame = profile.frames().get(id - 1);
            emit(
                    4,
                    new Message()
                            .number(1, id)
                            .number(2, dsos.of(frame.dso()) + 1L)
                            .nested(4, new Message().number(1, id)));
            emit(5, new Message().number(1, id).number(2, strings.of(frame.label())));
        }
        for (String dso : dsos.values()) {
            // Field 7 says that its functions are named already.
            emit(
                    3,
                    new Message()
                            .number(1, dsos.of(dso) + 1L)
                            .number(5, strings.of(dso))
                            .number(7, 1));
        }
        new Message()
                .number(14, strings.of(profile.metrics().get(defaultMetric).name()))
                .writeTo(out);
        for (String string : strings.values()) {
            var text = new Message();
            text.writeBytes(string.getBytes(UTF_8));
            emit(6, text);
        }
    }

    private void writeSample(int leaf) throws IOException {
        var values = new Message();
        boolean any = false;
        for (int metric = 0; metric < profile.metrics().size(); metric++) {
            values.varint(profile.self(leaf, metric));
            any |= profile.self(leaf, metric) != 0;
        }
        if (!any) {
            return;
        }
        var locations = new Message();
        int node = leaf;
        for (; profile.parent(node) != Profile.NONE; node = profile.parent(node)) {
            locations.varint(profile.number(node) + 1L);
        }
        Origin origin = profile.origins().get(profile.number(node));
        emit(
                2,
                new Message()
                        .nested(1, locations)
                        .nested(2, values)
                        .nested(3, new Message().number(1, strings.of("comm")).number(2, strings.of(origin.comm())))
                        .nested(3, new Message().number(1, strings.of("tid")).number(3, origin.tid())));
    }

    private void emit(int field, Message message) throws IOException {
        new Message().nested(field, message).writeTo(out);
    }
}

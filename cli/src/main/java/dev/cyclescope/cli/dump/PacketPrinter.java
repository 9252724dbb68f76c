package dev.cyclescope.cli.dump;

import dev.cyclescope.cli.Choices;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.pt.PacketKind;
import dev.cyclescope.pt.Packets;
import dev.cyclescope.pt.PtDecoder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Prints a line for each Intel PT packet but PAD, one buffer after another.
final class PacketPrinter {
    private enum Field {
        BUFFER,
        OFFSET,
        SIZE,
        TIME,
        KIND,
        DETAILS,
        PAYLOAD,
        IP
    }

    private final PtDecoder decoder;
    private final Trace.Clock clock;
    private final SampleFilter filter;
    private final Lines lines;
    private final Field[] fields;
    private final boolean tracks;
    private final byte[][] kinds = Stream.of(PacketKind.values())
            .map(kind -> Lines.encode(kind.word()))
            .toArray(byte[][]::new);

    PacketPrinter(PtDecoder decoder, @Nullable String list, SampleFilter filter, Lines lines) {
        if (!filter.comms().isEmpty()
                || !filter.pids().isEmpty()
                || !filter.tids().isEmpty()
                || !filter.cpus().isEmpty()) {
            throw new UsageException("packets can be chosen by --time, but not by thread or CPU");
        }
        String usual = (decoder.bufferCount() > 1 ? "buffer," : "") + "offset,kind,details";
        List<Field> chosen = Choices.parse("--fields", list == null ? usual : list, Field.values(), Map.of());
        fields = chosen.toArray(Field[]::new);
        tracks = chosen.contains(Field.TIME) || chosen.contains(Field.IP) || filter.restrictsRecords();
        clock = decoder.clock();
        this.decoder = decoder;
        this.filter = filter;
        this.lines = lines;
    }

    /// Returns how many stretches of bytes were no packet.
    long print() {
        long corrupt = 0;
        for (int buffer = 0; buffer < decoder.bufferCount(); buffer++) {
            Packets packets = tracks ? decoder.packets(buffer).tracking() : decoder.packets(buffer);
            while (packets.next()) {
                corrupt += packets.kind() == PacketKind.BAD ? 1 : 0;
                if (packets.kind() != PacketKind.PAD && (!tracks || isInRange(packets.time()))) {
                    line(buffer, packets);
                }
            }
        }
        return corrupt;
    }

    private boolean isInRange(long time) {
        return time >= filter.fromNanos() && time <= filter.toNanos();
    }

    private void line(int buffer, Packets packet) {
        for (Field field : fields) {
            switch (field) {
                case BUFFER -> lines.decimal(buffer);
                case OFFSET -> lines.hex(packet.offsetBytes());
                case SIZE -> lines.decimal(packet.sizeBytes());
                case TIME -> TraceLine.time(lines, clock, packet.time());
                case KIND -> lines.text(kinds[packet.kind().ordinal()]);
                case DETAILS -> text(packet.describe());
                case PAYLOAD -> lines.hex(packet.payload());
                case IP -> text(packet.ip() == 0 ? "" : Long.toHexString(packet.ip()));
            }
        }
        lines.end();
    }

    private void text(String text) {
        if (text.isEmpty()) {
            lines.missing();
        } else {
            lines.text(text);
        }
    }
}

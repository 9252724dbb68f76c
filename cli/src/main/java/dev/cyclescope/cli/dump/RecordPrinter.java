package dev.cyclescope.cli.dump;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.Sample;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.profile.DataSource;
import dev.cyclescope.profile.Frame;
import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.symbols.AddressCache;
import dev.cyclescope.symbols.Location;
import dev.cyclescope.symbols.Symbols;
import dev.cyclescope.symbols.ThreadView;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/// Prints a line for each record. A field that a record lacks is a dash.
final class RecordPrinter {
    private static final int NOT_LOOKED_UP = -1;

    private final RecordField[] fields;
    private final SampleFilter filter;
    private final boolean restricted;
    private final boolean samplesOnly;
    private final Lines lines;
    private final ThreadView.All threads;
    private final IdentityHashMap<RecordedEvent, Boolean> acceptedEvents = new IdentityHashMap<>();
    private final Map<String, byte[]> encoded = new HashMap<>();
    private final Map<Frame, Integer> numbers = new HashMap<>();
    private final AddressCache addresses = new AddressCache(this::number);
    private final long[] chain = new long[Sample.LONGEST_CALL_CHAIN];
    private String lastComm = "";
    private byte[] lastCommText = encode(lastComm);
    /// Each function's symbol and then its file. An object for the pair would cost a cache miss for each line.
    private byte[][] names = new byte[256][];
    /// Where those of this line's sample are, once a column has needed them.
    private int sampleNames;

    RecordPrinter(List<RecordField> fields, SampleFilter filter, boolean samplesOnly, Symbols symbols, Lines lines) {
        this.fields = fields.toArray(new RecordField[0]);
        this.filter = filter;
        this.restricted = filter.restrictsRecords() || !filter.events().isEmpty();
        this.samplesOnly = samplesOnly;
        this.threads = new ThreadView.All(symbols);
        this.lines = lines;
    }

    void print(Records record) {
        while (record.next()) {
            if ((!samplesOnly || record.isSample()) && (!restricted || accepts(record))) {
                line(record);
            }
        }
        lines.flush();
    }

    private boolean accepts(Records record) {
        return acceptedEvents.computeIfAbsent(record.event(), filter::accepts)
                && filter.accepts(record, threads.of(record));
    }

    private void line(Records record) {
        sampleNames = NOT_LOOKED_UP;
        for (RecordField field : fields) {
            switch (field) {
                case PID -> id(record, record.pid());
                case TID -> id(record, record.tid());
                case TIME -> lines.seconds(record.time());
                case IP -> hex(record, SampleField.IP);
                case COMM -> comm(record);
                case SYM, DSO -> name(record, field);
                default -> other(record, field);
            }
        }
        lines.end();
    }

    @SuppressWarnings("ReferenceEquality") // A thread's name stays the same object.
    private void comm(Records record) {
        String comm =
                RecordType.isFromKernel(record.type()) ? threads.of(record).comm() : "";
        if (comm != lastComm) {
            lastComm = comm;
            lastCommText = encode(comm);
        }
        lines.text(lastCommText);
    }

    private void name(Records record, RecordField field) {
        if (!has(record, SampleField.IP)) {
            lines.missing();
            return;
        }
        if (sampleNames == NOT_LOOKED_UP) {
            sampleNames = namesAt(record, record.sample().ip());
        }
        lines.text(names[field == RecordField.SYM ? sampleNames : sampleNames + 1]);
    }

    /// The kernel itself writes -1 for a thread that has nearly gone.
    private void id(Records record, int id) {
        if (id != Records.ABSENT || has(record, SampleField.TID)) {
            lines.decimal(id);
        } else {
            lines.missing();
        }
    }

    private static boolean has(Records record, SampleField field) {
        return record.isSample() && record.event().has(field);
    }

    private void hex(Records record, SampleField field) {
        if (has(record, field)) {
            lines.hex(
                    field == SampleField.IP
                            ? record.sample().ip()
                            : record.sample().get(field));
        } else {
            lines.missing();
        }
    }

    private void other(Records record, RecordField field) {
        boolean fromKernel = RecordType.isFromKernel(record.type());
        switch (field) {
            case TYPE -> text(RecordType.name(record.type()));
            case SIZE -> lines.decimal(record.sizeBytes());
            case DETAILS -> lines.text(RecordDetails.of(record));
            case EVENT -> text(fromKernel ? record.event().name() : "");
            case CPU -> number(record.cpu() != Records.ABSENT, record.cpu());
            case ADDR -> hex(record, SampleField.ADDR);
            case PHYS_ADDR -> hex(record, SampleField.PHYS_ADDR);
            case DATA_SRC -> hex(record, SampleField.DATA_SRC);
            default -> {
                if (!record.isSample() || !ofSample(record, record.sample(), field)) {
                    lines.missing();
                }
            }
        }
    }

    /// Returns false if the sample has nothing for the field.
    private boolean ofSample(Records record, Sample sample, RecordField field) {
        switch (field) {
            case PERIOD -> lines.decimal(sample.period());
            case WEIGHT -> number(sample.hasWeight(), sample.hasWeight() ? sample.weight() : 0);
            case LEVEL ->
                text(
                        has(record, SampleField.DATA_SRC)
                                ? new DataSource(sample.get(SampleField.DATA_SRC))
                                        .level()
                                        .replace(' ', '_')
                                : "");
            case RAW ->
                lines.text(
                        sample.raw().byteSize() == 0
                                ? "-"
                                : HexFormat.of().formatHex(sample.raw().toArray(JAVA_BYTE)));
            case BRSTACK -> {
                return branches(sample);
            }
            case READ -> {
                return counts(sample);
            }
            default -> {
                return callChain(record, field == RecordField.STACK);
            }
        }
        return true;
    }

    private boolean callChain(Records record, boolean named) {
        int printed = 0;
        for (int i = 0, length = record.sample().callChain(chain); i < length; i++) {
            if (Sample.isContext(chain[i])) {
                continue;
            }
            separate(printed++, named ? ';' : ',');
            if (named) {
                int at = namesAt(record, chain[i]);
                lines.text(names[at]);
            } else {
                lines.hex(chain[i]);
            }
        }
        return printed > 0;
    }

    private boolean branches(Sample sample) {
        for (int i = 0; i < sample.branchCount(); i++) {
            separate(i, ',');
            long flags = sample.branchFlags(i);
            lines.hex(sample.branchFrom(i)).then('/').hex(sample.branchTo(i)).then('/');
            text((flags & 1) != 0 ? "M" : (flags & 2) != 0 ? "P" : "");
            lines.then('/').decimal((flags >>> 4) & 0xFFFF);
        }
        return sample.branchCount() > 0;
    }

    private boolean counts(Sample sample) {
        for (int i = 0; i < sample.readCount(); i++) {
            separate(i, ',');
            text(sample.readEvent(i).name());
            lines.then('=').decimal(sample.readValue(i));
        }
        return sample.readCount() > 0;
    }

    private void separate(int index, char separator) {
        if (index > 0) {
            lines.then(separator);
        }
    }

    private void number(boolean present, long value) {
        if (present) {
            lines.decimal(value);
        } else {
            lines.missing();
        }
    }

    /// For text that recurs. An empty one is missing.
    private void text(String text) {
        lines.text(encode(text));
    }

    private byte[] encode(String text) {
        return encoded.computeIfAbsent(text.isEmpty() ? "-" : text, Lines::encode);
    }

    private int namesAt(Records record, long address) {
        return addresses.get(threads.of(record).space(), record.outsideHost() ? 0 : address, record.time());
    }

    private int number(Location location) {
        return numbers.computeIfAbsent(Frame.of(location), frame -> {
            int at = 2 * numbers.size();
            names = at == names.length ? Arrays.copyOf(names, 2 * at) : names;
            names[at] = Lines.encode(frame.symbol());
            names[at + 1] = encode(frame.dso());
            return at;
        });
    }
}

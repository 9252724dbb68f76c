package dev.cyclescope.profile;

import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.Sample;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.symbols.AddressSpace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// The samples that tell a data address or a data source. Each list has the most latency first, and then the most
/// samples.
public final class MemoryAccesses {
    private static final Comparator<Accesses> COSTLIEST_FIRST = (one, other) -> {
        int order = Long.compare(other.latency().orElse(0), one.latency().orElse(0));
        return order != 0 ? order : Long.compare(other.samples(), one.samples());
    };

    private final Map<String, Accesses> byLevel = new LinkedHashMap<>();
    private final Map<Frame, Accesses> byCode = new LinkedHashMap<>();
    private final List<CacheLine> lines = new ArrayList<>();
    private final Triples lineNumbers = new Triples();
    /// Most lines have only one user, which is therefore left out.
    private final Triples laterUsers = new Triples();

    private int laterUserCount;
    private int recording;

    MemoryAccesses() {}

    static boolean concern(RecordedEvent event) {
        return event.has(SampleField.ADDR) || event.has(SampleField.DATA_SRC);
    }

    /// The same pid and address in another recording are another line.
    void nextRecording() {
        recording++;
    }

    void add(Records record, AddressSpace space, Frame code) {
        Sample sample = record.sample();
        var source = new DataSource(record.event().has(SampleField.DATA_SRC) ? sample.get(SampleField.DATA_SRC) : 0);
        long address = record.event().has(SampleField.ADDR) ? sample.get(SampleField.ADDR) : 0;
        if (address == 0 && !source.isLoad() && !source.isStore()) {
            return;
        }
        long cycles = sample.hasWeight() ? sample.weight() : 0;
        byLevel.computeIfAbsent(source.level(), _ -> new Accesses()).add(source, cycles);
        byCode.computeIfAbsent(code, _ -> new Accesses()).add(source, cycles);
        if (address == 0) {
            return;
        }
        int pid = address < 0 ? SideBand.Mmap.KERNEL_PID : record.pid();
        int number = lineNumbers.number(address & -CacheLine.BYTES, pid, recording);
        if (number == lines.size()) {
            lines.add(new CacheLine(
                    pid,
                    address & -CacheLine.BYTES,
                    Frame.of(space.locate(address, record.time())).label()));
        }
        int offset = (int) address & (CacheLine.BYTES - 1);
        CacheLine line = lines.get(number);
        if (line.accesses().samples() == 0
                || (!line.isFirstUser(record.tid(), offset) && isNewUser(number, record.tid(), offset))) {
            line.add(new CacheLine.User(record.tid(), offset, code));
        }
        line.accesses().add(source, cycles);
    }

    private boolean isNewUser(int line, int tid, int offset) {
        boolean isNew = laterUsers.number(line, tid, offset) == laterUserCount;
        laterUserCount += isNew ? 1 : 0;
        return isNew;
    }

    public boolean isEmpty() {
        return byLevel.isEmpty();
    }

    /// By [DataSource#level].
    public List<Map.Entry<String, Accesses>> byLevel() {
        return sorted(byLevel);
    }

    public List<Map.Entry<Frame, Accesses>> byCode() {
        return sorted(byCode);
    }

    public List<CacheLine> lines() {
        return lines.stream()
                .sorted(Comparator.comparing(CacheLine::accesses, COSTLIEST_FIRST))
                .toList();
    }

    private static <K> List<Map.Entry<K, Accesses>> sorted(Map<K, Accesses> map) {
        return Collections.unmodifiableMap(map).entrySet().stream()
                .sorted(Map.Entry.comparingByValue(COSTLIEST_FIRST))
                .toList();
    }
}

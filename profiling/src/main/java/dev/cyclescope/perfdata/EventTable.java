package dev.cyclescope.perfdata;

import dev.cyclescope.internal.records.SampleLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;

/// The events of a recording, and which of them wrote a record.
final class EventTable {
    private static final int MOST_EVENTS = 65_536;

    private final String source;
    private final List<RecordedEvent> events = new ArrayList<>();
    private final Long2ObjectHashMap<RecordedEvent> byId = new Long2ObjectHashMap<>();
    private RecordedEvent first = new RecordedEvent("[unknown event]", new byte[0]);
    private RecordedEvent stranger = first;
    /// The field that tells events apart, which all of them keep in the same place; 0 if there is nothing to tell.
    private long idField;

    EventTable(String source) {
        this.source = source;
    }

    void add(byte[] attr, long[] ids) {
        if (events.size() == MOST_EVENTS) {
            throw new PerfDataException(source + " has more than " + MOST_EVENTS + " events");
        }
        var event = new RecordedEvent("", attr, ids);
        if (events.isEmpty()) {
            first = event;
            stranger = new RecordedEvent(stranger.name(), attr);
        } else if (first.has(SampleField.IDENTIFIER)) {
            idField = SampleLayout.IDENTIFIER;
        } else if (first.has(SampleField.ID)) {
            idField = SampleLayout.ID;
        }
        events.add(event);
        for (long id : ids) {
            byId.put(id, event);
        }
    }

    List<RecordedEvent> all() {
        return Collections.unmodifiableList(events);
    }

    /// Records that the recorder made up have the id 0, and belong to the first event.
    RecordedEvent withId(long id) {
        RecordedEvent event = byId.get(id);
        return event != null ? event : id == 0 || events.size() == 1 ? first : stranger;
    }

    /// Whether every record counts as the first event's.
    boolean areAlike() {
        return idField == 0;
    }

    RecordedEvent of(Records record) {
        return idField == 0 ? first : byIdField(record);
    }

    private RecordedEvent byIdField(Records record) {
        int size = record.sizeBytes();
        int at = record.isSample() ? first.format.inSample(idField) : first.format.inTrailer(idField, size);
        return at == 0 || at + Long.BYTES > size || !RecordType.isFromKernel(record.type())
                ? first
                : withId(record.word(at));
    }
}

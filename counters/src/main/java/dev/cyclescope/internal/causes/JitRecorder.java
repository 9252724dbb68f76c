package dev.cyclescope.internal.causes;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.cpu.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;

/// Collects the JIT's doings from Flight Recorder, the only place where deoptimizations show.
public final class JitRecorder implements AutoCloseable {
    private static final String SYNC = "dev.cyclescope.ClockSync";
    private static final int SYNC_TRIES = 50;

    /// Ties Flight Recorder's clock to ours: its own time lies between the two readings.
    @Name(SYNC)
    @StackTrace(false)
    @jdk.jfr.Enabled(false)
    static final class ClockSync extends Event {
        long before;
        long after;
    }

    private final long threadId = Thread.currentThread().threadId();
    private Recording recording = start();

    private static Recording start() {
        var started = new Recording();
        started.setName("cyclescope");
        started.setMaxSize(64 << 20);
        started.enable("jdk.Deoptimization").withoutStackTrace();
        started.enable("jdk.Compilation").withThreshold(Duration.ZERO);
        started.enable(ClockSync.class);
        started.start();
        sync();
        return started;
    }

    private static void sync() {
        for (int i = 0; i < SYNC_TRIES; i++) {
            var event = new ClockSync();
            event.before = Clock.ticks();
            event.begin();
            event.after = Clock.ticks();
            event.commit();
        }
    }

    /// What happened since the last call, to the thread that made this recorder. It costs a short safepoint.
    public synchronized JitHistory drain() {
        long middle = Clock.ticks();
        sync();
        try (Recording finished = recording) {
            recording = start();
            finished.stop();
            Path file = Files.createTempFile("cyclescope", ".jfr");
            try {
                finished.dump(file);
                return history(RecordingFile.readAllEvents(file), middle);
            } finally {
                Files.delete(file);
            }
        } catch (IOException failure) {
            throw new CyclescopeException("cannot read Flight Recorder's data: " + failure.getMessage(), failure);
        }
    }

    private JitHistory history(List<RecordedEvent> events, long middle) {
        RecordedEvent early = narrowestSync(events, ticks -> ticks < middle);
        RecordedEvent late = narrowestSync(events, ticks -> ticks >= middle);
        double rate = (double) (ours(late) - ours(early)) / (double) (theirs(late) - theirs(early));
        LongUnaryOperator toOurs = time -> ours(early) + Math.round((double) (time - theirs(early)) * rate);
        var history = new JitHistory();
        for (RecordedEvent event : events) {
            String type = event.getEventType().getName();
            if (type.equals("jdk.Compilation") && event.getBoolean("succeded")) {
                history.compiled(toOurs.applyAsLong(theirs(event) + event.getLong("duration")), method(event));
            } else if (type.equals("jdk.Deoptimization")
                    && event.getThread() != null
                    && event.getThread().getJavaThreadId() == threadId) {
                history.deoptimized(toOurs.applyAsLong(theirs(event)), method(event), event.getString("reason"));
            }
        }
        return history;
    }

    /// If the oldest data has been dropped for its size, any of the later events has to do.
    private static RecordedEvent narrowestSync(List<RecordedEvent> events, LongPredicate when) {
        return events.stream()
                .filter(event -> event.getEventType().getName().equals(SYNC))
                .min(Comparator.comparing((RecordedEvent event) -> !when.test(ours(event)))
                        .thenComparingLong(event -> event.getLong("after") - event.getLong("before")))
                .orElseThrow();
    }

    private static long ours(RecordedEvent sync) {
        return (sync.getLong("before") + sync.getLong("after")) / 2;
    }

    /// The raw time, which unlike `getStartTime` does not follow steps of the wall clock.
    private static long theirs(RecordedEvent event) {
        return event.getLong("startTime");
    }

    private static String method(RecordedEvent event) {
        RecordedMethod method = event.getValue("method");
        return method == null ? "a method" : method.getType().getName() + "." + method.getName();
    }

    @Override
    public synchronized void close() {
        recording.close();
    }
}

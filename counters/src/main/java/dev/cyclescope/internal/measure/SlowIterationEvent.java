package dev.cyclescope.internal.measure;

import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.SlowIteration;
import java.util.List;
import java.util.stream.Collectors;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;

/// A slow iteration for Flight Recorder. It is committed later, by whichever thread reports it, and Flight Recorder
/// lets nobody set an event's time or thread. So those of the iteration are fields.
@Name("dev.cyclescope.SlowIteration")
@Label("Slow Iteration")
@Category("cyclescope")
@Description("An iteration that took longer than the others, and why")
@StackTrace(false)
public final class SlowIterationEvent extends Event {
    @Label("Began")
    @Timestamp
    final long began;

    @Label("Time Taken")
    @Timespan
    final long took;

    @Label("Measured Thread")
    final Thread measuredThread;

    @Label("Iteration")
    final long iteration;

    @Label("Tag")
    final long tag;

    @Label("Main Cause")
    final String cause;

    @Label("Causes")
    final String causes;

    @Label("Evidence")
    final String evidence;

    private SlowIterationEvent(SlowIteration slow, Thread thread) {
        began = slow.start().toEpochMilli();
        took = slow.nanos();
        measuredThread = thread;
        iteration = slow.iteration();
        tag = slow.tag();
        cause = slow.cause().label();
        causes = slow.causes().stream().map(Cause::label).collect(Collectors.joining(" "));
        evidence = slow.explanation();
    }

    public static void commitAll(List<SlowIteration> slow, Thread thread) {
        slow.forEach(each -> new SlowIterationEvent(each, thread).commit());
    }
}

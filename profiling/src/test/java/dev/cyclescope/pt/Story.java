package dev.cyclescope.pt;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.flow.TracedThread;
import java.util.Locale;
import java.util.StringJoiner;

/// A flow in words: each instruction's address, with brackets where tracing starts and stops, `!cause` for a gap, and
/// `=payload@address` for a value. In a recording with threads, `tid:` comes before each turn.
final class Story implements FlowSink {
    private final StringJoiner words = new StringJoiner(" ");
    private TracedThread thread;
    private int shownTid = -1;
    private int bitness = 64;

    static String of(Trace trace) {
        var story = new Story();
        trace.blocks(story);
        return story.words.toString();
    }

    private void add(String word) {
        if (thread.tid() != shownTid) {
            shownTid = thread.tid();
            words.add(shownTid + ":");
        }
        words.add(word.toLowerCase(Locale.ROOT));
    }

    @Override
    public void thread(TracedThread now, long instructions) {
        thread = now;
    }

    @Override
    public void bitness(int bits) {
        bitness = bits;
    }

    @Override
    public void block(long first, long last, int instructions, long time) {
        var disassembler = new Disassembler(thread.code(), bitness);
        for (long ip = first, left = instructions; left > 0; left--, ip = disassembler.next(ip)) {
            add(Long.toHexString(ip));
        }
    }

    @Override
    public void branch(BranchKind kind, long from, long to, long instructions, long time) {
        add(kind == BranchKind.BEGIN ? "[" : kind == BranchKind.END ? "]" : kind.name());
    }

    @Override
    public void event(FlowEvent event, long instructions, long time) {
        add(
                switch (event) {
                    case FlowEvent.Gap gap -> "!" + gap.cause();
                    case FlowEvent.Value value -> "=%x@%x".formatted(value.payload(), value.ip());
                    case FlowEvent.Notice notice -> notice.name();
                });
    }
}

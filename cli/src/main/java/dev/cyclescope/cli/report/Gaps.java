package dev.cyclescope.cli.report;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowTotals;
import java.util.ArrayList;
import java.util.List;

/// The gaps of a trace, in words.
public final class Gaps {
    private Gaps() {}

    public static String word(FlowEvent.Cause cause) {
        return Text.word(cause);
    }

    public static String place(FlowEvent.Gap gap) {
        return "offset 0x" + Long.toHexString(gap.offsetBytes())
                + (gap.ip() == 0 ? "" : ", address 0x" + Long.toHexString(gap.ip()));
    }

    /// A sentence for each cause, with its cure.
    public static List<String> describe(FlowTotals totals) {
        var sentences = new ArrayList<String>();
        for (FlowEvent.Gap first : totals.firstGaps().values()) {
            long count = totals.gaps().getOrDefault(first.cause(), 0L);
            sentences.add((count == 1 ? "1 gap, at " : Units.count(count) + " gaps, the first at ") + place(first)
                    + ": " + first.cause().explanation() + cure(first.cause()));
        }
        return sentences;
    }

    private static String cure(FlowEvent.Cause cause) {
        return switch (cause) {
            case OVERFLOW -> "; trace with less timing detail, or with an address filter";
            case LOST_DATA -> "; trace with a larger buffer";
            case MISSING_CODE -> "; give the traced files with --symfs or --images";
            case MISMATCH -> "; have the traced files changed?";
            case NOT_RECORDED, CORRUPT, UNKNOWN_INSTRUCTION, UNKNOWN_RETURN -> "";
        };
    }
}

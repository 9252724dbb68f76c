package dev.cyclescope.perfdata;

import java.util.List;

/// An `AUXTRACE_INFO` record: which kind of trace a recording holds, and the words that only its decoder knows.
public record AuxTraceInfo(int type, List<Long> words) {
    public static final int INTEL_PT = 1;
    public static final int INTEL_BTS = 2;

    public AuxTraceInfo {
        words = List.copyOf(words);
    }
}

package dev.cyclescope.perfdata;

import dev.cyclescope.internal.records.RecordCursor;
import java.util.List;

/// The numbers of `perf_event_type`, and from 64 on those of the records that perf adds.
public final class RecordType {
    public static final int MMAP = 1;
    public static final int LOST = RecordCursor.LOST;
    public static final int COMM = 3;
    public static final int EXIT = 4;
    public static final int THROTTLE = 5;
    public static final int UNTHROTTLE = 6;
    public static final int FORK = 7;
    public static final int SAMPLE = RecordCursor.SAMPLE;
    public static final int MMAP2 = 10;
    public static final int AUX = 11;
    public static final int ITRACE_START = 12;
    public static final int LOST_SAMPLES = 13;
    public static final int SWITCH = RecordCursor.SWITCH;
    public static final int SWITCH_CPU_WIDE = 15;
    public static final int KSYMBOL = 17;
    public static final int CALLCHAIN_DEFERRED = 22;

    public static final int HEADER_ATTR = 64;
    public static final int HEADER_TRACING_DATA = 66;
    public static final int HEADER_BUILD_ID = 67;
    public static final int FINISHED_ROUND = 68;
    public static final int AUXTRACE_INFO = 70;
    public static final int AUXTRACE = 71;
    public static final int EVENT_UPDATE = 78;
    public static final int TIME_CONV = 79;
    public static final int HEADER_FEATURE = 80;
    public static final int COMPRESSED = 81;
    public static final int COMPRESSED2 = 83;

    private static final List<String> KERNEL_NAMES =
            List.of(("MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE "
                            + "MMAP2 AUX ITRACE_START LOST_SAMPLES SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP "
                            + "TEXT_POKE AUX_OUTPUT_HW_ID CALLCHAIN_DEFERRED")
                    .split(" ", -1));
    private static final List<String> PERF_NAMES = List.of(("HEADER_ATTR HEADER_EVENT_TYPE HEADER_TRACING_DATA "
                    + "HEADER_BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE AUXTRACE_ERROR THREAD_MAP CPU_MAP "
                    + "STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV HEADER_FEATURE COMPRESSED FINISHED_INIT "
                    + "COMPRESSED2 BPF_METADATA SCHEDSTAT_CPU SCHEDSTAT_DOMAIN")
            .split(" ", -1));

    private RecordType() {}

    /// The name without `PERF_RECORD_`, or `TYPE_` and the number.
    public static String name(int type) {
        List<String> names = isFromKernel(type) ? KERNEL_NAMES : PERF_NAMES;
        int index = type - (isFromKernel(type) ? MMAP : HEADER_ATTR);
        return index >= 0 && index < names.size() ? names.get(index) : "TYPE_" + Integer.toUnsignedString(type);
    }

    /// Only the kernel's records carry an event, a thread and a time.
    public static boolean isFromKernel(int type) {
        return type >= 0 && type < HEADER_ATTR;
    }
}

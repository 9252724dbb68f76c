package dev.cyclescope.internal.pt;

import dev.cyclescope.internal.flow.AddressFilter;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.Feature;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.TimeConversion;
import dev.cyclescope.pt.PtConfig;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// How a perf.data file says that its trace was set up, mostly in the words of its `AUXTRACE_INFO` record.
final class PerfSetup {
    private static final int PMU_TYPE = 0;
    private static final int TIME_SHIFT = 1;
    private static final int TIME_MULTIPLIER = 2;
    private static final int TIME_ZERO = 3;
    private static final int HAS_TIME_ZERO = 4;
    private static final int SNAPSHOT_MODE = 8;
    private static final int MTC_PERIOD_MASK = 11;
    private static final int TSC_TICKS = 12;
    private static final int CRYSTAL_TICKS = 13;
    private static final int NOMINAL_RATIO = 15;
    private static final int FILTER_BYTES = 16;

    private static final Pattern CPU = Pattern.compile("GenuineIntel,(\\d{1,3}),(\\d{1,3})\\b");
    private static final Pattern FILTER =
            Pattern.compile("filter 0x(\\p{XDigit}{1,16})/0x(\\p{XDigit}{1,16})(?:@([^, \\x00]+))?");

    private final PerfData data;
    private final List<Long> words;
    private final Optional<RecordedEvent> event;

    PerfSetup(PerfData data, AuxTraceInfo info) {
        this.data = data;
        words = info.words();
        event = data.events().stream()
                .filter(each -> each.type() == word(PMU_TYPE))
                .findFirst();
    }

    /// Older versions of perf wrote fewer words.
    private long word(int index) {
        return index < words.size() ? words.get(index) : 0;
    }

    PtConfig config() {
        long mask = word(MTC_PERIOD_MASK);
        long period = (event.map(RecordedEvent::config).orElse(0L) & mask) >>> Long.numberOfTrailingZeros(mask);
        PtConfig config = PtConfig.UNKNOWN.withClocks(
                (int) period, word(TSC_TICKS), word(CRYSTAL_TICKS), (int) word(NOMINAL_RATIO));
        Matcher cpu = CPU.matcher(data.text(Feature.CPU_ID).orElse(""));
        return cpu.lookingAt()
                ? config.withCpu(Integer.parseInt(cpu.group(1)), Integer.parseInt(cpu.group(2)))
                : config;
    }

    /// Whether the trace's time can be compared with that of the other records.
    boolean sharesClock() {
        return word(HAS_TIME_ZERO) != 0 && word(TIME_MULTIPLIER) != 0;
    }

    TimeScale scale() {
        return sharesClock()
                ? new TimeScale(new TimeConversion((int) word(TIME_SHIFT), word(TIME_MULTIPLIER), word(TIME_ZERO)), 0)
                : TimeScale.of(config());
    }

    boolean holdsSnapshots() {
        return word(SNAPSHOT_MODE) != 0;
    }

    List<AddressFilter> filters() {
        var text = new StringBuilder();
        for (long i = 0; i < Math.min(word(FILTER_BYTES), 8L * words.size()); i++) {
            text.append((char) (word(FILTER_BYTES + 1 + (int) (i / 8)) >>> (i % 8 * 8) & 0xff));
        }
        return FILTER.matcher(text)
                .results()
                .map(found -> new AddressFilter(
                        Long.parseUnsignedLong(found.group(1), 16),
                        Long.parseUnsignedLong(found.group(2), 16),
                        found.group(3)))
                .toList();
    }
}

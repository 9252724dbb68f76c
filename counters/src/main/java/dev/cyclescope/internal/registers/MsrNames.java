package dev.cyclescope.internal.registers;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.events.Selector;
import dev.cyclescope.internal.events.Selectors;
import dev.cyclescope.internal.events.Spelling;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.registers.Register;
import dev.cyclescope.registers.RegisterValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// The names and fields of the MSRs that have to do with measuring.
public final class MsrNames {
    private static final long LAST_ADDRESS = 0xFFFF_FFFFL;
    private static final String SELECTOR = "selector";
    private static final String PREFETCHERS = "prefetchers";

    /// @param names the usual one first
    /// @param fields as `name:bits`, or [#SELECTOR] or [#PREFETCHERS]
    private record Known(List<String> names, long address, String fields) {}

    private final Host host;
    private final Map<Long, Known> known = new LinkedHashMap<>();

    public MsrNames(Host host) {
        this.host = host;
        add("TSC TIME_STAMP_COUNTER", 0x10, "");
        add("MPERF", 0xE7, "");
        add("APERF", 0xE8, "");
        if (host.machine().id().isIntel()) {
            addIntels();
        } else {
            addAmds();
        }
    }

    private static String each(int count, IntFunction<String> field) {
        return IntStream.range(0, count).mapToObj(field).collect(Collectors.joining(" "));
    }

    private void addIntels() {
        for (int n = 0; n < 10; n++) {
            if (n < 8) {
                add("PERFEVTSEL" + n, 0x186L + n, SELECTOR);
                add("PMC" + n, 0xC1L + n, "");
                add("A_PMC" + n, 0x4C1L + n, "");
            }
            add("PMC_GP" + n + "_CTR", 0x1900 + 4L * n, "");
            add("PMC_GP" + n + "_CFG_A", 0x1901 + 4L * n, SELECTOR);
        }
        for (int n = 0; n < 7; n++) {
            if (n < 4) {
                add("FIXED_CTR" + n, 0x309L + n, "");
            }
            add("PMC_FX" + n + "_CTR", 0x1980 + 4L * n, "");
        }
        add(
                "FIXED_CTR_CTRL",
                CorePmu.FIXED_CONTROL,
                each(
                        7,
                        n -> each(
                                4,
                                bit -> "fixed" + n + "."
                                        + List.of("os", "usr", "any", "int").get(bit) + ":" + (4 * n + bit))));
        String counters =
                each(10, n -> "pmc" + n + ":" + n) + " " + each(7, n -> "fixed" + n + ":" + (32 + n)) + " metrics:48";
        String status = counters + " pt_buffer:55 lbr_frozen:58 frozen:59 uncore:61 ds_buffer:62 condition_changed:63";
        add("PERF_GLOBAL_STATUS", 0x38E, status);
        add("PERF_GLOBAL_CTRL", 0x38F, counters);
        add("PERF_GLOBAL_OVF_CTRL PERF_GLOBAL_STATUS_RESET", 0x390, status);
        add(
                "PERF_CAPABILITIES",
                0x345,
                "lbr_format:0-5 pebs_trap:6 pebs_registers:7 pebs_format:8-11 smm_freeze:12 full_width:13 adaptive_pebs:14 metrics:15");
        add("OFFCORE_RSP_0", 0x1A6, "");
        add("OFFCORE_RSP_1", 0x1A7, "");
        add("PEBS_ENABLE", 0x3F1, "");
        add("PEBS_LD_LAT", 0x3F6, "threshold:0-15");
        add("PEBS_FRONTEND", 0x3F7, "");
        add(
                "DEBUGCTL",
                0x1D9,
                "lbr:0 step_on_branches:1 trace_messages:6 bts:7 bts_interrupt:8 bts_skip_kernel:9 bts_skip_user:10");
        add("MISC_ENABLE", 0x1A0, "");
        add("PREFETCH_CONTROL MISC_FEATURE_CONTROL", 0x1A4, PREFETCHERS);
        add("SMI_COUNT", 0x34, "");
    }

    private void addAmds() {
        for (int n = 0; n < 6; n++) {
            add("PERF_CTL" + n + " PERFEVTSEL" + n, 0xC0010200L + 2L * n, SELECTOR);
            add("PERF_CTR" + n + " PMC" + n, 0xC0010201L + 2L * n, "");
        }
        for (int n = 0; n < 4; n++) {
            add("PERF_LEGACY_CTL" + n, 0xC0010000L + n, SELECTOR);
            add("PERF_LEGACY_CTR" + n, 0xC0010004L + n, "");
        }
        String counters = each(6, n -> "pmc" + n + ":" + n);
        add("PERF_CNTR_GLOBAL_STATUS GLOBAL_STATUS", 0xC0000300L, counters);
        add("PERF_CNTR_GLOBAL_CTL GLOBAL_CTRL", 0xC0000301L, counters);
        add("PERF_CNTR_GLOBAL_STATUS_CLR", 0xC0000302L, counters);
        add("PREFETCH_CONTROL", 0xC0000108L, PREFETCHERS);
    }

    private void add(String names, long address, String fields) {
        known.put(address, new Known(List.of(names.split(" ", -1)), address, fields));
    }

    /// Manuals and headers differ in their prefixes and underscores.
    private static String plain(String name) {
        return name.strip().toUpperCase(Locale.ROOT).replaceAll("[-_]", "").replaceAll("^(MSR)?(IA32)?(PERF)?", "");
    }

    /// A bare number is refused, since manuals mean hexadecimal by it and `wrmsr` decimal.
    public long address(String text) {
        Matcher number = Pattern.compile("(?i)0x(\\p{XDigit}{1,15})|(\\p{XDigit}{1,15})h")
                .matcher(text.strip().replace("_", ""));
        if (number.matches()) {
            long address = Long.parseLong(number.group(number.group(1) == null ? 2 : 1), 16);
            if (address > LAST_ADDRESS) {
                throw new CyclescopeException("the address " + text + " does not fit in 32 bits");
            }
            return address;
        }
        for (Known register : known.values()) {
            if (register.names.stream().anyMatch(name -> plain(name).equals(plain(text)))) {
                return register.address;
            }
        }
        List<String> names =
                known.values().stream().flatMap(it -> it.names.stream()).toList();
        throw new CyclescopeException("no register of " + host.machine().id() + " is named '" + text + "'; "
                + Spelling.suggestion(text, names).orElse("write an address in hexadecimal, as in 0x186"));
    }

    /// Empty if it is not known.
    public String name(long address) {
        Known register = known.get(address);
        return register == null ? "" : register.names.getFirst();
    }

    /// @param config1 for a selector, the value of its extra register
    public RegisterValue decode(Register.OfCpu register, long value, long config1) {
        String name = name(register.address());
        String layout = name.isEmpty() ? "" : requireNonNull(known.get(register.address())).fields;
        if (layout.equals(SELECTOR)) {
            Selector selector = new Selectors(host.processor()).decode(value, config1);
            String type = host.machine().coreType(register.cpu());
            List<String> events = selector.matches().stream()
                    .filter(event ->
                            event.pmu().equals(type) && !event.counters().startsWith("fixed"))
                    .map(NamedEvent::name)
                    .toList();
            return new RegisterValue(register, name, value, selector.fields(), selector.unknownBits(), events);
        }
        if (layout.equals(PREFETCHERS)) {
            layout = PrefetchControl.of(host.machine(), register.cpu()).stream()
                    .filter(control -> control.address() == register.address())
                    .map(control -> control.name() + "-off:" + control.bit())
                    .collect(Collectors.joining(" "));
        }
        var fields = new LinkedHashMap<String, Long>();
        long other = layout.isEmpty() ? 0 : value;
        for (String field : layout.isEmpty() ? new String[0] : layout.split(" ", -1)) {
            String[] parts = field.split(":", 2);
            long mask = CpuList.parse(parts[1]).toLongArray()[0];
            fields.put(parts[0], Long.compress(value, mask));
            other &= ~mask;
        }
        return new RegisterValue(register, name, value, fields, other, List.of());
    }
}

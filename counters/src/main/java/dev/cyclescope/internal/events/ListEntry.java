package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.internal.linux.CpuList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Turns the fields of a vendor's entry into the terms that the kernel's PMUs take.
final class ListEntry {
    /// Pairs of a field and its term.
    private static final List<String> PLAIN_TERMS = List.of(
            "CounterMask",
            "cmask",
            "Invert",
            "inv",
            "EdgeDetect",
            "edge",
            "AnyThread",
            "any",
            "Equal",
            "eq",
            "PortMask",
            "ch_mask",
            "FCMask",
            "fc_mask",
            "RdWrMask",
            "rdwrmask",
            "EnAllCores",
            "enallcores",
            "EnAllSlices",
            "enallslices",
            "SliceId",
            "sliceid",
            "ThreadMask",
            "threadmask");

    private static final long OFFCORE_RESPONSE_0 = 0x1A6;
    private static final long OFFCORE_RESPONSE_1 = 0x1A7;
    private static final long LOAD_LATENCY = 0x3F6;
    private static final long FRONTEND = 0x3F7;

    private final Map<String, String> fields;
    private final StringBuilder terms = new StringBuilder();

    ListEntry(Map<String, String> fields) {
        this.fields = fields;
    }

    /// Empty for an event that perf_event has no terms for.
    Optional<NamedEvent> event(String corePmu) {
        String unit = text("Unit");
        String pmu = unit.isEmpty() ? corePmu : pmuOf(unit);
        long register = number("MSRIndex", 0);
        boolean knownRegister = register == 0 || !extraTerm(register).isEmpty();
        if (!knownRegister || text("CounterType").equals("FREERUN")) {
            return Optional.empty();
        }
        // "0xB7,0xBB" gives a code for each offcore register, and a few events work with the second alone.
        addCode(pmu.startsWith("cpu"), register == OFFCORE_RESPONSE_1 ? 1 : 0);
        for (int i = 0; i < PLAIN_TERMS.size(); i += 2) {
            add(PLAIN_TERMS.get(i + 1), number(PLAIN_TERMS.get(i), 0));
        }
        if (register != 0) {
            add(extraTerm(register), number("MSRValue", 0));
        }
        addFilter();
        return Optional.of(described(pmu));
    }

    private static String extraTerm(long register) {
        return register == OFFCORE_RESPONSE_0 || register == OFFCORE_RESPONSE_1
                ? "offcore_rsp"
                : register == LOAD_LATENCY ? "ldlat" : register == FRONTEND ? "frontend" : "";
    }

    private void addCode(boolean core, int choice) {
        long event = number("EventCode", choice) | number("ExtSel", 0) << 8;
        long umask = number("UMask", choice);
        // On the I/O units, UMaskExt only repeats the port and function masks.
        umask |= (number("PortMask", 0) | number("FCMask", 0)) == 0 ? number("UMaskExt", 0) << 8 : 0;
        if (!core && text("Counter").equalsIgnoreCase("fixed")) {
            event = 0xFF;
            umask = 0;
        } else if (core && event == 0 && isPlaceholder(umask)) {
            event = umask == 1 ? 0xC0 : 0x3C;
            umask = 0;
        }
        terms.append("event=0x").append(Long.toHexString(event));
        add("umask", umask);
    }

    /// Fixed counters are listed as event 0. The kernel wants the general codes for instructions and core cycles,
    /// but gives 0x100 a meaning of its own.
    private boolean isPlaceholder(long umask) {
        return umask == 2
                || (umask == 1 && !text("EventName").toUpperCase(Locale.ROOT).endsWith("PREC_DIST"));
    }

    /// Linux's lists give terms. Intel's name a register, which on Skylake-SP is the upper half of `config1`.
    private void addFilter() {
        String filter = text("Filter");
        if (filter.contains("=")) {
            terms.append(',').append(filter);
        } else if (filter.equals("Filter1")) {
            add("config1", number("FILTER_VALUE", 0) << 32);
        }
    }

    private void add(String term, long value) {
        if (value != 0) {
            terms.append(',').append(term).append("=0x").append(Long.toHexString(value));
        }
    }

    private NamedEvent described(String pmu) {
        // Cascade Lake's old names have colons, which would start the modifiers.
        String name = text("EventName").replace(":request=", ".").replace(":response=", ".");
        String description = (text("Deprecated").equals("1") ? "Deprecated. " : "") + text("BriefDescription");
        String counters = counters(text("Counter"));
        String withoutSmt = text("CounterHTOff").isEmpty() ? counters : counters(text("CounterHTOff"));
        NamedEvent.Precise precise = switch (fields.getOrDefault("PEBS", text("Precise"))) {
            case "1" -> NamedEvent.Precise.YES;
            case "2" -> NamedEvent.Precise.REQUIRED;
            default -> NamedEvent.Precise.NO;
        };
        double scale = 1;
        String unit = text("ScaleUnit");
        if (!unit.isEmpty()) {
            Matcher parts = Pattern.compile("(\\d*\\.?\\d+(?:[eE][-+]?\\d{1,2})?)\\s*(.*)")
                    .matcher(unit);
            if (!parts.matches()) {
                throw new CyclescopeException(
                        "ScaleUnit needs a number and a unit, such as 64Bytes, not '" + unit + "'");
            }
            scale = Double.parseDouble(parts.group(1));
            unit = parts.group(2);
        }
        return new NamedEvent(
                name,
                NamedEvent.Kind.VENDOR,
                pmu,
                terms.toString(),
                description,
                counters,
                withoutSmt,
                precise,
                scale,
                unit);
    }

    /// `0,1,2,3` becomes `0-3`, and `Fixed counter 1` becomes `fixed1`.
    private static String counters(String listed) {
        var numbers = new BitSet();
        for (String part : listed.split(",", -1)) {
            String number = part.strip();
            if (number.isEmpty() || number.length() > 2 || !Character.isDigit(number.charAt(0))) {
                return listed.toLowerCase(Locale.ROOT).replace(" counter ", "");
            }
            numbers.set((int) EventSyntax.number("Counter", number));
        }
        return CpuList.format(numbers);
    }

    private static String pmuOf(String unit) {
        String name = unit.toLowerCase(Locale.ROOT);
        return switch (name) {
            case "cpu", "cpu_core", "cpu_atom", "cpu_lowpower" -> name;
            case "l3pmc" -> "amd_l3";
            case "dfpmc" -> "amd_df";
            case "umcpmc" -> "amd_umc";
            case "cbo", "sbo" -> "uncore_" + name + "x";
            case "imph-u" -> "uncore_arb";
            case "ncu" -> "uncore_clock";
            default -> "uncore_" + name.replace(" ll", "");
        };
    }

    private String text(String field) {
        return fields.getOrDefault(field, "");
    }

    /// One of a field's numbers, or the only one; 0 if it is absent.
    private long number(String field, int choice) {
        String text = text(field);
        if (text.isEmpty() || text.equals("0") || text.equals("null") || text.equals("na")) {
            return 0;
        }
        String[] choices = text.split(",", -1);
        return EventSyntax.number(field, choices[Math.min(choice, choices.length - 1)].strip());
    }
}

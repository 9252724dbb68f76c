package dev.cyclescope.events;

import dev.cyclescope.CyclescopeException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A processor model, as the vendors' event lists name it: `GenuineIntel-6-9E-A`.
///
/// @param stepping [#ANY_STEPPING] if it is not known
public record CpuId(String vendor, int family, int model, int stepping) {
    public static final String INTEL = "GenuineIntel";
    public static final String AMD = "AuthenticAMD";
    public static final int ANY_STEPPING = -1;

    /// Reads vendor, decimal family, hexadecimal model and an optional hexadecimal stepping, in any letter case.
    public static CpuId parse(String text) {
        Matcher parts = Pattern.compile(
                        "([a-z]+)-(\\d{1,3})-(?:0x)?(\\p{XDigit}{1,2})(?:-(?:0x)?(\\p{XDigit}))?",
                        Pattern.CASE_INSENSITIVE)
                .matcher(text.strip());
        if (!parts.matches()) {
            throw new CyclescopeException("'" + text + "' is not a CPU id; write vendor, family, model and stepping,"
                    + " the last two in hexadecimal, as in GenuineIntel-6-9E-A or AuthenticAMD-25-11");
        }
        String vendor = switch (parts.group(1).toLowerCase(Locale.ROOT)) {
            case "genuineintel", "intel" -> INTEL;
            case "authenticamd", "amd" -> AMD;
            default -> parts.group(1);
        };
        return new CpuId(
                vendor,
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(parts.group(3), 16),
                parts.group(4) == null ? ANY_STEPPING : Integer.parseInt(parts.group(4), 16));
    }

    public boolean isIntel() {
        return vendor.equals(INTEL);
    }

    public boolean isAmd() {
        return vendor.equals(AMD);
    }

    @Override
    public String toString() {
        String numbers =
                Integer.toHexString(model) + (stepping == ANY_STEPPING ? "" : "-" + Integer.toHexString(stepping));
        return vendor + "-" + family + "-" + numbers.toUpperCase(Locale.ROOT);
    }
}

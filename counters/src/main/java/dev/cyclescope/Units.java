package dev.cyclescope;

import java.math.BigDecimal;
import java.math.RoundingMode;

/// Numbers as they are shown to people, the same in every locale.
public final class Units {
    private static final String[] TIME_UNITS = {"ns", "us", "ms", "s"};

    private Units() {}

    /// With commas between the thousands.
    public static String count(long value) {
        var digits = new StringBuilder(Long.toString(value));
        for (int at = digits.length() - 3; at > (value < 0 ? 1 : 0); at -= 3) {
            digits.insert(at, ',');
        }
        return digits.toString();
    }

    /// A count that may be a mean: small ones keep two decimals.
    public static String amount(double value) {
        return Math.abs(value) < 100 && value != Math.rint(value) ? decimal(value, 2) : count(Math.round(value));
    }

    public static String decimal(double value, int places) {
        return BigDecimal.valueOf(value).setScale(places, RoundingMode.HALF_UP).toPlainString();
    }

    /// To three significant digits, in the unit that suits it.
    public static String duration(double nanos) {
        int unit = 0;
        double value = nanos;
        for (; Math.abs(value) >= 999.5 && unit < TIME_UNITS.length - 1; unit++) {
            value /= 1000;
        }
        boolean whole = Math.abs(value) >= 99.95 || (unit == 0 && value == Math.rint(value));
        return decimal(value, whole ? 0 : Math.abs(value) >= 9.995 || unit == 0 ? 1 : 2) + " " + TIME_UNITS[unit];
    }
}

package dev.cyclescope.cli.output;

import dev.cyclescope.Units;
import java.util.HexFormat;
import java.util.Locale;

/// Words and numbers as they are shown to people.
public final class Text {
    private Text() {}

    /// Spells out the characters that a terminal would obey: controls, and those that reorder text.
    public static String safe(String text) {
        int plain = 0;
        while (plain < text.length() && !isCommand(text.charAt(plain))) {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        var safe = new StringBuilder();
        text.chars().forEach(c -> safe.append(isCommand(c) ? spelt(c) : Character.toString(c)));
        return safe.toString();
    }

    private static boolean isCommand(int c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    }

    private static String spelt(int c) {
        return c <= 0xFF
                ? "\\x" + HexFormat.of().toHexDigits((byte) c)
                : "\\u" + HexFormat.of().toHexDigits((char) c);
    }

    /// A CSV cell that a spreadsheet shows as text, and never runs as a formula.
    public static String csvCell(String text, String separator) {
        String cell = safe(text);
        String start = cell.stripLeading();
        if (!start.isEmpty() && "=+-@".indexOf(start.charAt(0)) >= 0) {
            cell = "'" + cell;
        }
        return cell.contains(separator) || cell.contains("\"") ? '"' + cell.replace("\"", "\"\"") + '"' : cell;
    }

    /// A fraction as a percentage. Only none is shown as 0%, and only all as 100%.
    public static String percent(double fraction) {
        if (fraction > 0 && fraction < 0.001) {
            return "<0.1%";
        }
        return fraction > 0.999 && fraction < 1 ? ">99.9%" : Units.decimal(100 * fraction, 1) + "%";
    }

    public static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }

    /// How an enum's constant is typed and shown.
    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}

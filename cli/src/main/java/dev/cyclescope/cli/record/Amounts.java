package dev.cyclescope.cli.record;

import dev.cyclescope.cli.UsageException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Rates, periods and sizes as users write them.
public final class Amounts {
    private Amounts() {}

    /// A whole number above 0, with an optional K, M or G.
    public static long parse(String option, String text, long kilo) {
        Matcher form = Pattern.compile("0*([1-9]\\d{0,14})\\s*([kmg]?)(?:i?b|hz)?")
                .matcher(text.strip().toLowerCase(Locale.ROOT).replace("_", ""));
        if (!form.matches()) {
            throw new UsageException(option + " takes a whole number above 0, and not '" + text + "'");
        }
        int power = form.group(2).isEmpty() ? 0 : 1 + "kmg".indexOf(form.group(2));
        return (long) (Long.parseLong(form.group(1)) * Math.pow((double) kilo, power));
    }

    /// The size of a buffer: a number of 4 KiB pages, as for perf, or a size such as `64M`.
    public static long bufferBytes(String text) {
        // perf's -m has the trace's buffer after a comma.
        String size = text.strip().replaceFirst("^,", "").strip();
        try {
            return parse("-m", size, 1024) * (size.matches("\\d+") ? 4096 : 1);
        } catch (UsageException _) {
            throw new UsageException("-m takes a number of pages or a size such as 64M, and not '" + text + "'");
        }
    }
}

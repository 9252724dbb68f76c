package dev.cyclescope.cli.measure;

import dev.cyclescope.cli.DurationOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.measure.Slow;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Reads the value of `--slow`.
final class SlowOption {
    private static final String NUMBER = "(\\d{1,9}(?:\\.\\d{1,9})?)";
    private static final Pattern MULTIPLE = Pattern.compile(NUMBER + " ?[x×]|[x×]" + NUMBER);
    private static final Pattern PERCENTILE = Pattern.compile("p" + NUMBER + "|" + NUMBER + " ?%");

    private SlowOption() {}

    /// An empty `text` gives the default.
    static Slow parse(String text) {
        String rule = text.strip().toLowerCase(Locale.ROOT);
        Matcher multiple = MULTIPLE.matcher(rule);
        Matcher percentile = PERCENTILE.matcher(rule);
        try {
            if (rule.isEmpty()) {
                return new Slow.Outliers();
            } else if (multiple.matches()) {
                return new Slow.TimesMedian(number(multiple));
            } else if (percentile.matches()) {
                return new Slow.AbovePercentile(number(percentile));
            }
            return new Slow.Over(DurationOption.parse(rule)
                    .orElseThrow(() -> new UsageException("--slow takes a duration (2us), a multiple of the median"
                            + " (3x) or a percentile (p99.9), not '" + text + "'")));
        } catch (IllegalArgumentException outOfRange) {
            throw new UsageException("--slow: " + outOfRange.getMessage());
        }
    }

    private static double number(Matcher either) {
        return Double.parseDouble(either.group(either.group(1) == null ? 2 : 1));
    }
}

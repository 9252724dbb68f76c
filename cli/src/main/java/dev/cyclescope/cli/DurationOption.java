package dev.cyclescope.cli;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/// Reads a duration such as `500ns`, `1.5 ms` or `10s`, in any letter case.
public final class DurationOption implements CommandLine.ITypeConverter<Duration> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,12}(?:\\.\\d{0,9})?|\\.\\d{1,9})\\s*([a-zµμ]+)");

    @Override
    public Duration convert(String text) {
        return parse(text)
                .orElseThrow(() -> new CommandLine.TypeConversionException(
                        "'" + text + "' is not a duration; write one like 500ns, 2us, 1.5ms or 10s"));
    }

    public static Optional<Duration> parse(String text) {
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        long unitNanos = switch (form.matches() ? form.group(2) : "") {
            case "ns" -> 1;
            case "us", "µs", "μs" -> 1_000;
            case "ms" -> 1_000_000;
            case "s", "sec" -> 1_000_000_000;
            case "m", "min" -> 60_000_000_000L;
            case "h" -> 3_600_000_000_000L;
            default -> 0;
        };
        return unitNanos == 0
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(Math.round(Double.parseDouble(form.group(1)) * (double) unitNanos)));
    }
}

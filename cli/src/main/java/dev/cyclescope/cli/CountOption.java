package dev.cyclescope.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/// Reads a whole number as people write large ones: `20000000`, `20_000_000`, `20,000,000`, `20M` or `2e7`.
public final class CountOption implements CommandLine.ITypeConverter<Long> {
    private static final Pattern FORM =
            Pattern.compile("(\\d[\\d_]{0,24}|\\d{1,3}(?:,\\d{3}){1,6}|\\d{1,9}\\.\\d{1,9}(?=[kme]))(k|m|e\\d\\d?|)");

    @Override
    public Long convert(String text) {
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        try {
            if (form.matches()) {
                String exponent = form.group(2).replace("k", "e3").replace("m", "e6");
                return new BigDecimal(form.group(1).replaceAll("[_,]", "") + exponent).longValueExact();
            }
        } catch (ArithmeticException _) {
            // A fraction, or too large: refused below.
        }
        throw new CommandLine.TypeConversionException("'" + text + "' is not a count; write one like 5000, 5k or 20M");
    }
}

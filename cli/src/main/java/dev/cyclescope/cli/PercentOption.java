package dev.cyclescope.cli;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/// Reads a percentage such as `5%` or `2.5 %`, and gives the fraction. A bare `0.05` could mean either, and is refused.
public final class PercentOption implements CommandLine.ITypeConverter<Double> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,6}(?:[.,]\\d{1,2}|\\.\\d{1,9})?|\\.\\d{1,9})\\s*%");

    @Override
    public Double convert(String text) {
        Matcher form = FORM.matcher(text.strip());
        if (!form.matches()) {
            throw new CommandLine.TypeConversionException(
                    "'" + text + "' is not a percentage; write one like 5% or 0.5%");
        }
        return Double.parseDouble(form.group(1).replace(',', '.')) / 100;
    }
}

package dev.cyclescope.profile;

import dev.cyclescope.symbols.Location;
import org.jspecify.annotations.Nullable;

/// A function, and the short name of the file that it is in.
public record Frame(String symbol, String dso) {
    public static Frame of(Location location) {
        return new Frame(location.symbolName(), location.dsoName());
    }

    /// The symbol, or for code without one its file in brackets.
    public String label() {
        return !symbol.equals(Location.UNKNOWN) ? symbol : dso.startsWith("[") ? dso : "[" + dso + "]";
    }

    // Written out because the generated methods take tens of milliseconds to link.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Frame frame && symbol.equals(frame.symbol) && dso.equals(frame.dso);
    }

    @Override
    public int hashCode() {
        return 31 * symbol.hashCode() + dso.hashCode();
    }
}

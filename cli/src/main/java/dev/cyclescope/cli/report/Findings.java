package dev.cyclescope.cli.report;

import dev.cyclescope.profile.Profile;
import java.util.List;
import java.util.SequencedMap;
import tools.jackson.core.JsonGenerator;

/// What one kind of recording adds to the views and exports that all kinds share.
public interface Findings {
    List<Profile> profiles();

    /// Whether the profiles know callers.
    boolean hasStacks();

    /// The members of `totals`, in order.
    SequencedMap<String, Long> totals();

    /// For standard error, and `warnings`.
    List<String> warnings();

    /// Sections that follow the rows.
    ///
    /// @param top the most lines for a table
    String moreText(int top);

    /// Members that follow `rows`.
    void writeMoreJson(JsonGenerator json, int top);
}

package dev.cyclescope.cli.report;

import dev.cyclescope.profile.Profile;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;

/// For recordings that hold both a trace and samples.
record MixedFindings(Findings traced, Findings sampled) implements Findings {
    @Override
    public List<Profile> profiles() {
        return Stream.concat(traced.profiles().stream(), sampled.profiles().stream())
                .toList();
    }

    @Override
    public boolean hasStacks() {
        return !traced.profiles().isEmpty() || sampled.hasStacks();
    }

    @Override
    public SequencedMap<String, Long> totals() {
        SequencedMap<String, Long> totals = traced.totals();
        totals.putAll(sampled.totals());
        return totals;
    }

    @Override
    public List<String> warnings() {
        return Stream.concat(traced.warnings().stream(), sampled.warnings().stream())
                .distinct()
                .toList();
    }

    @Override
    public String moreText(int top) {
        return sampled.moreText(top) + (traced.profiles().isEmpty() ? "\n" : "") + traced.moreText(top);
    }

    @Override
    public void writeMoreJson(JsonGenerator json, int top) {
        traced.writeMoreJson(json, top);
        sampled.writeMoreJson(json, top);
    }
}

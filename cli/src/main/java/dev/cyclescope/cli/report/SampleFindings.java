package dev.cyclescope.cli.report;

import dev.cyclescope.Units;
import dev.cyclescope.perfdata.Losses;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.SampleReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import tools.jackson.core.JsonGenerator;

/// The totals of samples, and their branches and memory accesses if they have any.
record SampleFindings(SampleReport report) implements Findings {
    @Override
    public List<Profile> profiles() {
        return report.profiles();
    }

    @Override
    public boolean hasStacks() {
        return report.hasCallChains();
    }

    @Override
    public SequencedMap<String, Long> totals() {
        var totals = new LinkedHashMap<String, Long>();
        totals.put("samples", report.samples());
        totals.put("period", report.period());
        totals.put("branch_entries", report.branchEntries());
        totals.put("lost", report.losses().lost());
        totals.put("lost_records", report.losses().lostRecords());
        totals.put("lost_samples", report.losses().lostSamples());
        totals.put("throttles", report.losses().throttles());
        return totals;
    }

    @Override
    public List<String> warnings() {
        return report.warnings();
    }

    @Override
    public String moreText(int top) {
        Losses losses = report.losses();
        return (profiles().isEmpty() ? "No samples.\n" : "")
                + BranchView.text(report.branches().hottest(), top)
                + (report.memory().isEmpty() ? "" : MemoryView.text(report.memory(), top))
                + (losses.lost() == 0 && losses.throttles() == 0
                        ? ""
                        : "\nLost: " + Units.count(losses.lost()) + ". Throttled: " + Units.count(losses.throttles())
                                + " times.\n");
    }

    @Override
    public void writeMoreJson(JsonGenerator json, int top) {
        BranchView.writeJson(json, report.branches().hottest(), top);
        if (!report.memory().isEmpty()) {
            MemoryView.writeJson(json, report.memory(), top);
        }
    }
}

package dev.cyclescope.profile;

import dev.cyclescope.internal.threads.Parallel;
import dev.cyclescope.perfdata.Losses;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.symbols.Symbols;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// What the samples of one or more recordings add up to.
///
/// ```java
/// try (var data = PerfData.open(Path.of("perf.data"))) {
///     Profile profile = SampleReport.of(data).profiles().getFirst();
///     Row hottest = Rows.of(profile, Set.of(SortKey.SYMBOL), _ -> true, profile.weight()).getFirst();
/// }
/// ```
public final class SampleReport {
    /// Each thread fills a tree of its own, so more would cost more memory than they save time.
    private static final int MOST_THREADS = 4;

    private static final long SAMPLES_FOR_A_THREAD = 300_000;

    private final ReportOptions options;
    private final Map<String, Profile> profiles = new LinkedHashMap<>();
    private final Branches branches = new Branches();
    private final MemoryAccesses memory = new MemoryAccesses();
    private final Set<String> warnings = new LinkedHashSet<>();
    private Losses losses = Losses.NONE;
    private long samples;
    private long period;
    private long branchEntries;
    private boolean hasCallChains;

    /// Empty until recordings are added.
    public SampleReport(ReportOptions options) {
        this.options = options;
    }

    public static SampleReport of(PerfData data) {
        var report = new SampleReport(ReportOptions.DEFAULT);
        report.add(data);
        return report;
    }

    /// Events of the same name share a profile. The recording may be closed afterwards.
    public void add(PerfData data) {
        options.filter().checkAgainst(data);
        if (options.byCpu()) {
            SampleFilter.require(data, SampleField.CPU, "CPU; record with --sample-cpu");
        }
        Symbols symbols = Symbols.of(data, options.symbols());
        long threads =
                Math.min(Runtime.getRuntime().availableProcessors(), 1 + data.sampleCount() / SAMPLES_FOR_A_THREAD);
        for (RecordedEvent event : data.events()) {
            threads = SampleTally.needsOneThread(event) ? 1 : threads;
            hasCallChains |= options.callChains() && (event.has(SampleField.CALLCHAIN) || event.branchesAreCallStack());
        }
        if (!data.events().getFirst().excludesKernel()) {
            symbols.preload();
        }
        branches.nextRecording();
        memory.nextRecording();
        List<SampleTally> tallies = Parallel.map(data.split((int) Math.min(threads, MOST_THREADS)), part -> {
            var tally = new SampleTally(symbols, options, branches, memory);
            tally.read(part.get());
            return tally;
        });
        tallies.forEach(tally -> take(tally, data));
        losses = losses.plus(data.losses());
        warnings.addAll(data.warnings());
        warnings.addAll(symbols.warnings());
    }

    private void take(SampleTally tally, PerfData data) {
        samples += tally.samples;
        period += tally.period;
        branchEntries += tally.branchEntries;
        for (Profile profile : tally.profiles(data.events())) {
            Profile earlier = profiles.putIfAbsent(profile.title(), profile);
            if (earlier != null) {
                earlier.merge(profile);
            }
        }
    }

    /// One for each event that has samples, with the metrics `samples` and `period`.
    public List<Profile> profiles() {
        return List.copyOf(profiles.values());
    }

    /// The sample records that passed the filter. A group read counts once.
    public long samples() {
        return samples;
    }

    public long period() {
        return period;
    }

    /// The entries of those samples' branch stacks, unused ones included.
    public long branchEntries() {
        return branchEntries;
    }

    public Losses losses() {
        return losses;
    }

    /// Whether the profiles know callers, so that totals are more than self.
    public boolean hasCallChains() {
        return hasCallChains;
    }

    public Branches branches() {
        return branches;
    }

    public MemoryAccesses memory() {
        return memory;
    }

    /// What the recordings lack, and why names are missing.
    public List<String> warnings() {
        return List.copyOf(warnings);
    }
}

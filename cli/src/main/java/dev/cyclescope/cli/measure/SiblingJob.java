package dev.cyclescope.cli.measure;

import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.measure.Siblings;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// The second workload of a [Job], and what is to be found out with it.
///
/// @param name the workload as it was typed
record SiblingJob(String name, Target target, @Nullable Integer cpu, boolean attribution) implements Serializable {
    static OptionalInt optional(@Nullable Integer number) {
        return number == null ? OptionalInt.empty() : OptionalInt.of(number);
    }

    /// Runs in the workload's JVM, and leaves the result in `folder`.
    ///
    /// @param opened is told of the measurement as it begins, so that it can be stopped
    void run(Job job, Path folder, Consumer<Siblings> opened) throws Exception {
        // One loader for both, so that they can share a static field.
        ClassLoader loader = JavaTarget.loaderFor(List.of(job.target(), target));
        Target.Loaded first = job.target().load(loader);
        try (var _ = first.teardown()) {
            Target.Loaded second = target.load(loader);
            try (var _ = second.teardown();
                    var siblings = Siblings.open(first.workload(), second.workload(), job.options(), optional(cpu))) {
                opened.accept(siblings);
                var report = new SiblingReport(List.of(job.name(), name), siblings);
                Optional<ReportFile.Content> content = attribution
                        ? siblings.attribution().map(events -> report.ofAttribution(events, job.json()))
                        : siblings.interference().map(result -> report.ofInterference(result, job.json()));
                content.ifPresent(
                        it -> ReportFile.write(folder.resolve(job.json() ? WorkerJvm.JSON : WorkerJvm.TEXT), it));
            }
        }
    }
}

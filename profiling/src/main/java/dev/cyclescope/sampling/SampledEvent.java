package dev.cyclescope.sampling;

import java.util.List;

/// An event as the kernel accepted it.
///
/// @param frequency samples a second; 0 if the period is fixed
/// @param period events for each sample; 0 if the frequency is fixed
/// @param preciseLevel from 0, where the address is that of the interrupt, to 3, where it has no skid
/// @param pebs whether the processor itself writes its records
/// @param batchingObstacles what makes each PEBS record raise an interrupt; none if they are batched
public record SampledEvent(
        String name, long frequency, long period, int preciseLevel, boolean pebs, List<String> batchingObstacles) {
    public boolean isBatched() {
        return pebs && batchingObstacles.isEmpty();
    }
}

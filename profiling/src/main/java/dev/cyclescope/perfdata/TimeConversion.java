package dev.cyclescope.perfdata;

/// Turns the processor's time stamp counter into the time of records, as `perf_event_mmap_page` describes.
public record TimeConversion(int shift, long multiplier, long zero) {
    public long toNanos(long tsc) {
        long remainder = tsc & ((1L << shift) - 1);
        return zero + (tsc >>> shift) * multiplier + ((remainder * multiplier) >>> shift);
    }
}

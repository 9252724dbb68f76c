/// The benchmarks behind docs/performance.md. Each class named `...Benchmark` has a `main` that prints its figures.
@NullMarked
package dev.cyclescope.benchmarks;

import org.jspecify.annotations.NullMarked;

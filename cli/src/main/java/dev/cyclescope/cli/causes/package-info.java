/// The causes of slow iterations and stalls, as text, JSON and charts.
@NullMarked
package dev.cyclescope.cli.causes;

import org.jspecify.annotations.NullMarked;

/// The trials behind the doctor's findings.
@NullMarked
package dev.cyclescope.internal.doctor;

import org.jspecify.annotations.NullMarked;

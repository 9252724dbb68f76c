/// What works on this machine for this user, found by trying it.
@NullMarked
package dev.cyclescope.doctor;

import org.jspecify.annotations.NullMarked;

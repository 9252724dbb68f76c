package dev.cyclescope.doctor;

import java.util.List;

/// What this user can do on this machine.
///
/// @param findings one for each [Mechanism]
public record Diagnosis(Machine machine, List<Finding> findings) {
    public Finding finding(Mechanism mechanism) {
        return findings.stream()
                .filter(finding -> finding.mechanism() == mechanism)
                .findFirst()
                .orElseThrow();
    }

    public boolean works(Mechanism mechanism) {
        return finding(mechanism).works();
    }
}

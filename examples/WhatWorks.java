import dev.cyclescope.doctor.Doctor;
import dev.cyclescope.doctor.Finding;

/// What works on this machine, and what would fix the rest?
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/WhatWorks.java
public class WhatWorks {
    public static void main(String[] arguments) {
        for (Finding finding : Doctor.examine().findings()) {
            String verdict = finding.obstacle()
                    .map(obstacle -> obstacle.cause() + "; " + obstacle.fix())
                    .orElse("works");
            System.out.println(finding.mechanism().title() + ": " + verdict);
        }
    }
}

import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.profile.Profile;
import dev.cyclescope.profile.Rows;
import dev.cyclescope.profile.SampleReport;
import dev.cyclescope.profile.SortKey;
import dev.cyclescope.sampling.Sampler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.Set;

/// Where does the time of this region go?
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/SampleRegion.java
public class SampleRegion {
    public static void main(String[] arguments) throws IOException {
        Path file = Files.createTempFile("sort", ".data");
        try (var _ = Sampler.start(file)) {
            System.out.println(
                    new Random(1).ints(1_000_000).boxed().sorted().toList().size() + " keys sorted");
        }
        try (var data = PerfData.open(file)) {
            Profile profile = SampleReport.of(data).profiles().getFirst();
            Rows.of(profile, Set.of(SortKey.SYMBOL), _ -> true, profile.weight()).stream()
                    .limit(5)
                    .forEach(row -> System.out.println(
                            row.self(0) + " samples in " + row.frame().label()));
        } finally {
            Files.delete(file);
        }
    }
}

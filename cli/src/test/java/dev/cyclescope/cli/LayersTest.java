package dev.cyclescope.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.foreign.Linker;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Holds the rules of docs/architecture.md.
class LayersTest {
    /// A layer is its public package and its namesake under `internal`, and uses only the layers before it.
    private static final List<String> LAYERS = List.of(
            "threads",
            "records",
            "experiment",
            "linux",
            "cpu",
            "process",
            "events",
            "counting|counters",
            "registers",
            "stat",
            "prefetch",
            "causes|measure",
            "perfdata",
            "symbols",
            "profile",
            "flow",
            "pt",
            "bts",
            "sampling",
            "stepping|tracing",
            "doctor",
            "overhead",
            "cli");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.cyclescope");

    private static String[] packagesOf(List<String> layers) {
        return layers.stream()
                .flatMap(layer -> Stream.of(layer.split("\\|", -1)))
                .flatMap(name -> Stream.of("dev.cyclescope." + name + "..", "dev.cyclescope.internal." + name + ".."))
                .toArray(String[]::new);
    }

    @Test
    void everyClassIsInALayer() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cyclescope")
                .should()
                .resideOutsideOfPackages(packagesOf(LAYERS))
                .check(PRODUCT);
    }

    @Test
    void aLayerUsesOnlyThoseBeforeIt() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packagesOf(LAYERS.subList(0, layer)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packagesOf(List.of(LAYERS.get(layer))))
                    .check(PRODUCT);
        }
    }

    @Test
    void theCommandLineUsesOnlyThePublicApi() {
        noClasses()
                .that()
                .resideInAPackage("dev.cyclescope.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.cyclescope.internal..")
                .check(PRODUCT);
    }

    @Test
    void onlyLinuxAndCpuMakeDowncalls() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packagesOf(List.of("linux", "cpu")))
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Linker.class)
                .check(PRODUCT);
    }

    @Test
    void readingRecordingsNeedsNoLinux() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        packagesOf(List.of("records", "perfdata", "symbols", "profile", "flow", "pt", "bts")))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packagesOf(List.of("linux", "cpu")))
                .check(PRODUCT);
    }
}

package dev.cyclescope.symbols;

import static dev.cyclescope.perfdata.MadeUp.PID;
import static dev.cyclescope.symbols.JitNamesTest.names;
import static dev.cyclescope.symbols.JitNamesTest.under;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.internal.symbols.Elf;
import dev.cyclescope.internal.symbols.RunningKernel;
import dev.cyclescope.perfdata.MadeUp;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Names from ELF files, where binutils says that they are.
class ElfNamesTest {
    private static final long BASE = 0x7f00_0000_0000L;
    private static final String BUILD = "0123456789abcdef0123456789abcdef01234567";
    private static final String SOURCE = """
            #include <stdio.h>
            #include <stdlib.h>
            __attribute__((noinline)) static int hidden(const char *text) { return puts(text) + rand(); }
            int shown(const char *text) { return hidden(text) + 1; }
            """;

    private static Path library(Gcc gcc, Path file, String... more) {
        var options = new ArrayList<>(List.of("-shared", "-fPIC", "-Wl,--build-id=0x" + BUILD));
        options.addAll(List.of(more));
        return gcc.compile(SOURCE, file, options.toArray(String[]::new));
    }

    private static Path library() {
        return library(Gcc.HOST, Scratch.folder().resolve("libt.so"));
    }

    private static Map<String, Long> labels(String objdump, Path file) {
        var labels = new LinkedHashMap<String, Long>();
        Pattern.compile("(?m)^(\\p{XDigit}+) <(hidden|shown|puts@plt|rand@plt)>:")
                .matcher(Outcome.of(objdump, "-d", file).output())
                .results()
                .forEach(label -> labels.put(label.group(2), Long.parseLong(label.group(1), 16)));
        assertThat(labels).hasSize(4);
        return labels;
    }

    private static MadeUp samples(String path, String buildId, Iterable<Long> offsets) {
        var made = new MadeUp().add(new SideBand.Mmap(PID, PID, BASE, 1 << 20, 0, true, buildId, path));
        offsets.forEach(offset -> made.sample(PID, BASE + offset + 4));
        return made;
    }

    @ParameterizedTest
    @CsvSource({"HOST,objdump,-zlazy", "HOST,objdump,-zibtplt", "ARM64,aarch64-linux-gnu-objdump,-zlazy"})
    void namesFunctionsAndPltStubs(Gcc gcc, String objdump, String option) {
        Path file = library(gcc, Scratch.folder().resolve("libt.so"), option);
        Map<String, Long> labels = labels(objdump, file);
        assertThat(names(samples(file.toString(), BUILD, labels.values()), SymbolOptions.DEFAULT))
                .containsExactlyElementsOf(labels.keySet());
    }

    @ParameterizedTest
    @CsvSource({"HOST,objdump", "ARM64,aarch64-linux-gnu-objdump"})
    void namesTheStubOfAFunctionThatIsChosenAtLoading(Gcc gcc, String objdump) {
        Path file = gcc.library("""
                static int version(void) { return 1; }
                static int (*choose(void))(void) { return version; }
                __attribute__((visibility("protected"), ifunc("choose"))) int exported(void);
                __attribute__((ifunc("choose"))) static int inner(void);
                int caller(void) { return inner() + 1; }
                """);
        var stub = Pattern.compile("(?m)^(\\p{XDigit}+) <\\*ABS\\*.*@plt>:")
                .matcher(Outcome.of(objdump, "-d", file).output());

        assertThat(stub.find()).isTrue();
        assertThat(names(
                        samples(file.toString(), "", List.of(Long.parseLong(stub.group(1), 16))),
                        SymbolOptions.DEFAULT))
                .containsExactly("exported@plt");
    }

    @Test
    void aStrippedFileIsNamedFromItsDebugFile() throws IOException {
        Path file = library();
        Map<String, Long> labels = labels("objdump", file);
        List<Long> offsets = List.of(labels.get("hidden"), labels.get("shown"));
        Path debug = Scratch.folder().resolve("libt.debug");
        Outcome.of("objcopy", "--only-keep-debug", file, debug).output();
        Outcome.of("objcopy", "--strip-all", "--add-gnu-debuglink=" + debug, file)
                .output();
        assertThat(names(samples(file.toString(), BUILD, offsets), SymbolOptions.DEFAULT))
                .containsExactly("[unknown]", "shown");

        Path root = Scratch.folder();
        Files.copy(file, Files.createDirectories(root.resolve("opt")).resolve("libt.so"));
        Files.copy(
                debug,
                Files.createDirectories(root.resolve("usr/lib/debug/.build-id/01"))
                        .resolve(BUILD.substring(2) + ".debug"));
        assertThat(names(samples("/opt/libt.so", BUILD, offsets), under(root))).containsExactly("hidden", "shown");

        Files.copy(debug, file.resolveSibling("libt.debug"));
        assertThat(names(samples(file.toString(), BUILD, offsets), SymbolOptions.DEFAULT))
                .containsExactly("hidden", "shown");
    }

    @Test
    void anotherBuildGivesNoNamesAndAWarning() {
        Path file = library();
        long shown = labels("objdump", file).get("shown");
        try (var data = samples(file.toString(), "ff".repeat(20), List.of()).open()) {
            Symbols symbols = Symbols.of(data, SymbolOptions.DEFAULT);
            assertThat(symbols.space(PID, -1).locate(BASE + shown, -1).symbol()).isNull();
            assertThat(symbols.warnings())
                    .containsExactly("no names for " + file + ": it is not the build that was recorded");
        }
    }

    @Test
    void choosesAmongManyAliasesAsPerfDoes() {
        var source = new StringBuilder(SOURCE);
        for (int i = 0; i < 300; i++) {
            source.append("int %s(const char *) __attribute__((alias(\"shown\")));\n"
                    .formatted(i == 7 ? "the_longest" : "a" + i));
        }
        Path file = Gcc.HOST.library(source.toString());
        String address = Outcome.of("sh", "-c", "nm \"$0\" | grep ' shown'", file)
                .output()
                .split(" ", -1)[0];
        assertThat(names(samples(file.toString(), "", List.of(Long.parseLong(address, 16))), SymbolOptions.DEFAULT))
                .containsExactly("the_longest");
    }

    @Test
    void namesTheVdso() {
        String buildId =
                Elf.of(RunningKernel.vdso().orElseThrow()).orElseThrow().buildId();
        List<Long> everywhere =
                LongStream.range(0, 2048).map(i -> 4 * i).boxed().toList();
        assertThat(names(samples("[vdso]", buildId, everywhere), SymbolOptions.DEFAULT))
                .anyMatch(name -> name.endsWith("clock_gettime"));
    }
}

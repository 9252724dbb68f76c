package dev.cyclescope.symbols;

import static dev.cyclescope.perfdata.MadeUp.PID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.perfdata.MadeUp;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Names that come from text and from dumps, and how they change over time.
class JitNamesTest {
    /// The name at each sample's address, through the cache.
    static List<String> names(MadeUp made, SymbolOptions options) {
        try (PerfData data = made.open()) {
            var threads = new ThreadView.All(Symbols.of(data, options));
            var seen = new ArrayList<String>();
            var cache = new AddressCache(location -> {
                seen.add(location.symbolName());
                return seen.size() - 1;
            });
            var names = new ArrayList<String>();
            for (Records record = data.records(); record.next(); ) {
                if (record.isSample()) {
                    names.add(seen.get(cache.get(
                            threads.of(record).space(), record.sample().ip(), record.time())));
                }
            }
            return names;
        }
    }

    static SymbolOptions under(Path root) {
        return new SymbolOptions(Optional.of(root), Optional.empty(), UnaryOperator.identity());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1000 20 void A.b(int, int)\n1a00 10 größe\n",
                "0x0000000000001000 0x20 void A.b(int, int)\r\n\r\n0X1A00\t0x10\tgröße  ",
                "\uFEFF1000 20 void A.b(int, int)\n# a remark\n1020 zz broken\n  1a00 10 größe\n1020 4\n"
            })
    void readsAPerfMapHoweverItWasSaved(String map) {
        Path root = Scratch.folder();
        Scratch.write(root.resolve("tmp/perf-" + PID + ".map"), map);
        var made = new MadeUp().map(0x1000, 0x1000, "//anon");
        assertThat(names(made.sample(PID, 0x101f).sample(PID, 0x1020).sample(PID, 0x1a00), under(root)))
                .containsExactly("void A.b(int, int)", "[unknown]", "größe");
    }

    @Test
    void namesInsideTheRecordingWinOverAMapThatALaterProcessLeft() {
        Path root = Scratch.folder();
        Scratch.write(root.resolve("tmp/perf-" + PID + ".map"), "1000 1000 stranger\n");
        assertThat(names(new MadeUp().process("java", "own").sample(PID, 0x1000).sample(PID, 0x1800), under(root)))
                .containsExactly("own", "[unknown]");
    }

    private static byte[] load(long time, long address, long index, String name) {
        byte[] body = new Packer()
                .i32(PID, PID)
                .i64(address, address, 16, index)
                .text(name, 1)
                .i64(0, 0)
                .toBytes();
        return new Packer().i32(0, 16 + body.length).i64(time).bytes(body).toBytes();
    }

    /// Code at 0x1000 is replaced at time 200, and the first moves to 0x1100 at time 300.
    static byte[] jitDump() {
        return new Packer()
                .i32(0x4A695444, 1, 40, 62, 0, PID)
                .i64(0, 0)
                .bytes(load(100, 0x1000, 1, "first"))
                .bytes(load(200, 0x1000, 2, "second"))
                .i32(1, 64)
                .i64(300)
                .i32(PID, PID)
                .i64(0x1100, 0x1000, 0x1100, 16, 1)
                .i32(0, 999)
                .toBytes();
    }

    @Test
    void aJitDumpNamesWhatWasThereAtTheTime() throws IOException {
        Path dump = Files.write(Scratch.folder().resolve("jit-" + PID + ".dump"), jitDump());
        var made = new MadeUp(attr -> attr.clock(1))
                .at(1)
                .map(0x1000, 0x1000, "//anon")
                .at(2)
                .map(0x9000, 0x1000, dump.toString());
        made.at(150)
                .sample(PID, 0x1008)
                .at(250)
                .sample(PID, 0x1008)
                .at(160)
                .sample(PID, 0x1008)
                .at(350)
                .sample(PID, 0x1108);
        assertThat(names(made, SymbolOptions.DEFAULT)).containsExactly("first", "second", "first", "first");
    }

    @Test
    void everySampleSeesTheNamesOfItsOwnTime() {
        record Code(long since, long start, long end) {}
        var random = new Random(7);
        var made = new MadeUp().at(1).map(0x1000, 0x1000, "//anon");
        var codes = new ArrayList<Code>();
        for (int i = 0; i < 200; i++) {
            long start = 0x1000 + 8L * random.nextInt(480);
            codes.add(new Code(10 + 10L * i, start, start + 8 + 8L * random.nextInt(20)));
            made.names(codes.getLast().since, "%x %x f%d".formatted(start, codes.getLast().end - start, i));
        }
        var expected = new ArrayList<String>();
        for (int i = 0; i < 5000; i++) {
            long time = 2L + random.nextInt(2100);
            long address = 0x1000L + random.nextInt(0x1000);
            List<Code> there = codes.stream()
                    .filter(code -> address >= code.start && address < code.end)
                    .toList();
            Optional<Code> latest =
                    there.stream().filter(code -> code.since <= time).reduce((_, later) -> later);
            if (latest.isPresent() || there.isEmpty()) {
                made.at(time).sample(PID, address);
                expected.add(latest.map(code -> "f" + codes.indexOf(code)).orElse("[unknown]"));
            }
        }
        assertThat(names(made, SymbolOptions.DEFAULT)).isEqualTo(expected);
    }

    @Test
    void aChildKeepsItsParentsMappingsUntilItsExec() {
        var made = new MadeUp().at(10).process("parent", "work");
        made.at(5000)
                .add(new SideBand.Fork(2, PID, 2, PID, false))
                .at(9000)
                .add(new SideBand.Comm(2, 2, "child", true));
        try (PerfData data = made.open()) {
            Symbols symbols = Symbols.of(data, SymbolOptions.DEFAULT);
            assertThat(symbols.space(2, 6000).locate(0x1000, 6000).symbolName()).isEqualTo("work");
            assertThat(symbols.threadName(2, 6000).comm()).isEqualTo("parent");
            assertThat(symbols.space(2, 9000).mappings()).isEmpty();
            assertThat(symbols.threadName(2, 9000).comm()).isEqualTo("child");
        }
    }

    @Test
    void aSavedKallsymsFollowsTheKernelToItsRecordedAddress() {
        Path list = Scratch.file("kallsyms", """
                ffffffff81000000 T _text
                ffffffff81000100 t __alias
                ffffffff81000100 T schedule
                ffffffff81000200 T next
                """);
        long text = 0xffffffff9a000000L;
        var made = new MadeUp().add(new SideBand.Mmap(-1, 0, text, 0x1000, text, true, "", "[kernel.kallsyms]_text"));
        var options = new SymbolOptions(Optional.empty(), Optional.of(list), UnaryOperator.identity());
        assertThat(names(made.sample(PID, text + 0x1ff).sample(PID, text + 0x200), options))
                .containsExactly("schedule", "next");
    }

    @Test
    void anotherKernelGetsNoNamesFromThisOne() {
        long text = 0xffffffff81000000L;
        var map = new SideBand.Mmap(-1, 0, text, 1 << 24, text, true, "ab".repeat(20), "[kernel.kallsyms]_text");
        assertThat(names(new MadeUp().add(map).sample(PID, text + 0x5000), SymbolOptions.DEFAULT))
                .containsExactly("[unknown]");
    }
}

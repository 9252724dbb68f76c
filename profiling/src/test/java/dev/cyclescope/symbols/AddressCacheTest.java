package dev.cyclescope.symbols;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.perfdata.SideBand;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AddressCacheTest {
    private static final long KERNEL = 0xffffffff81000000L;
    private static final long VSYSCALL = 0xffffffffff600000L;

    private final Symbols symbols = new Symbols(SymbolOptions.DEFAULT);
    /// The file of each lookup that the cache could not answer.
    private final List<String> misses = new ArrayList<>();

    private final AddressCache cache = new AddressCache(location -> {
        misses.add(location.dsoName());
        return misses.size() - 1;
    });

    private void map(int pid, long start, long length, String path) {
        symbols.map(new SideBand.Mmap(pid, pid, start, length, 0, true, "", path), 0);
    }

    private String fileAt(int pid, long address) {
        return misses.get(cache.get(symbols.space(pid, 1), address, 1));
    }

    @Test
    void processesShareWhatIsKnownOfTheKernelAndNothingOfTheirOwn() {
        map(SideBand.Mmap.KERNEL_PID, KERNEL, -KERNEL, Kallsyms.NAME);
        map(1, 0x1000, 0x1000, "/one");
        map(2, 0x1000, 0x1000, "/two");
        map(2, VSYSCALL, 0x1000, "[vsyscall]");
        assertThat(List.of(fileAt(1, KERNEL), fileAt(2, KERNEL))).containsOnly(Kallsyms.NAME);
        assertThat(misses).hasSize(1);
        assertThat(List.of(fileAt(1, 0x1000), fileAt(2, 0x1000))).containsExactly("one", "two");
        assertThat(List.of(fileAt(1, VSYSCALL), fileAt(2, VSYSCALL))).containsExactly(Kallsyms.NAME, "[vsyscall]");
    }
}

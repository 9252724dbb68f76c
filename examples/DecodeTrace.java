import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.pt.BlockCounts;
import dev.cyclescope.pt.PtDecoder;
import java.nio.file.Path;
import java.util.Comparator;

/// Exactly which blocks ran most in an Intel PT recording?
///
///     java -cp 'target/launcher/current/*' examples/DecodeTrace.java perf.data
public class DecodeTrace {
    public static void main(String[] files) {
        if (files.length != 1) {
            System.out.println("Name a recording from `cyclescope trace --with pt`, perf or tools/pt-synth.");
            return;
        }
        try (var data = PerfData.open(Path.of(files[0]))) {
            BlockCounts counts = PtDecoder.of(data).countBlocks();
            System.out.printf(
                    "%,d instructions, %,d overflows, %,d other gaps%n",
                    counts.totals().instructions(),
                    counts.totals().overflows(),
                    counts.totals().errors());
            counts.blocks().stream()
                    .sorted(Comparator.comparingLong(BlockCounts.Block::count).reversed())
                    .limit(10)
                    .forEach(block -> System.out.printf(
                            "%,12d times: %3d instructions at %x in %s%n",
                            block.count(),
                            block.instructions(),
                            block.first(),
                            block.code().functionAt(block.first()).name()));
        }
    }
}

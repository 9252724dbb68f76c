import dev.cyclescope.CyclescopeException;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.pt.PtDecoder;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.tracing.PtWrite;
import dev.cyclescope.tracing.TraceOptions;
import dev.cyclescope.tracing.Tracer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/// How close together can PTWRITEs come before the processor drops some? Leaving branches out of the trace and
/// spacing the writes are the two cures.
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/LogValues.java
public class LogValues {
    private static final int WRITES = 200_000;

    public static void main(String[] arguments) throws IOException {
        if (PtWrite.form() != PtWrite.Form.INSTRUCTION) {
            System.out.println("This processor has no PTWRITE, so PtWrite.write does nothing here.");
            return;
        }
        Path file = Files.createTempFile("values", ".data");
        try {
            for (int spacing = 1; spacing <= 256; spacing *= 4) {
                FlowTotals totals = trace(spacing, file);
                System.out.printf(
                        "%3d multiplications apart: %,d of %,d values, %,d overflows%n",
                        spacing, totals.values(), WRITES, totals.overflows());
                Files.delete(file);
            }
        } catch (CyclescopeException failure) {
            System.out.println(failure.getMessage());
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private static FlowTotals trace(int spacing, Path file) {
        log(spacing);
        try (var _ =
                Tracer.start(new TraceOptions().ptwrite().noBranches().leaveJvmsAlone(), Target.thisThread(), file)) {
            log(spacing);
        }
        try (var data = PerfData.open(file)) {
            return PtDecoder.of(data).branches(new FlowSink() {});
        }
    }

    private static void log(int spacing) {
        long value = 1;
        for (int write = 0; write < WRITES; write++) {
            for (int step = 0; step < spacing; step++) {
                value = value * 31 + step;
            }
            PtWrite.write(value);
        }
    }
}

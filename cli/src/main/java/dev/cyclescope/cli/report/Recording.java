package dev.cyclescope.cli.report;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.bts.BtsDecoder;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.perfdata.PerfData;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/// An open input: a perf.data file, which may hold a trace, or a raw trace.
///
/// @param decoder is asked only when needed, so that the records round a damaged trace can still be read
/// @param release closes the file
public record Recording(String name, Optional<PerfData> data, Optional<Supplier<Trace>> decoder, Runnable release)
        implements AutoCloseable {

    /// Whether it is to be read for samples: it has some, or it has nothing else.
    public boolean isSampled() {
        return decoder.isEmpty()
                || data.filter(file -> file.sampleCount() > 0 && !BtsDecoder.holdsTrace(file))
                        .isPresent();
    }

    /// @param purpose what needs it, for the message if there is none
    public Trace trace(String purpose) {
        return decoder.orElseThrow(
                        () -> new CyclescopeException(purpose + " needs a trace, and " + name + " holds none"))
                .get();
    }

    public List<String> warnings() {
        return data.map(PerfData::warnings).orElse(List.of());
    }

    @Override
    public void close() {
        release.run();
    }
}

package dev.cyclescope.cli.dump;

import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.perfdata.SideBand;

/// The content of a record in words, with addresses in hex.
final class RecordDetails {
    private RecordDetails() {}

    static String of(Records record) {
        if (record.isSample()) {
            return (record.event().has(SampleField.IP)
                            ? "ip=" + hex(record.sample().ip()) + " "
                            : "") + "period=" + record.sample().period() + " event="
                    + record.event().name();
        }
        return switch (record.sideBand()) {
            case SideBand.Mmap map ->
                "pid=" + map.pid() + " start=" + hex(map.start()) + " length=" + hex(map.length())
                        + " offset=" + hex(map.fileOffset()) + (map.executable() ? "" : " data")
                        + (map.buildId().isEmpty() ? "" : " build_id=" + map.buildId()) + " path=" + map.path();
            case SideBand.Comm comm ->
                task("", comm.pid(), comm.tid()) + (comm.exec() ? " exec" : "") + " name=" + comm.name();
            case SideBand.Fork fork ->
                task("", fork.pid(), fork.tid()) + task(" parent_", fork.parentPid(), fork.parentTid());
            case SideBand.Exit exit -> task("", exit.pid(), exit.tid());
            case SideBand.ItraceStart start -> task("", start.pid(), start.tid());
            case SideBand.Switch change ->
                (change.out() ? "out" : "in")
                        + (change.preempted() ? " preempted" : "")
                        + (record.type() == RecordType.SWITCH
                                ? ""
                                : task(" other_", change.otherPid(), change.otherTid()));
            case SideBand.Aux aux ->
                "offset=" + hex(aux.offset()) + " size=" + hex(aux.size()) + (aux.truncated() ? " truncated" : "");
            case SideBand.Lost lost -> "lost=" + lost.records();
            case SideBand.LostSamples lost -> "lost=" + lost.samples();
            case SideBand.KernelSymbol symbol ->
                "start=" + hex(symbol.address()) + " length=" + hex(symbol.length())
                        + (symbol.removed() ? " removed" : "") + " name=" + symbol.name();
            case SideBand.Throttle _, SideBand.Other _ -> "size=" + record.sizeBytes();
        };
    }

    private static String task(String prefix, int pid, int tid) {
        return prefix + "pid=" + pid + " " + prefix.strip() + "tid=" + tid;
    }

    private static String hex(long value) {
        return Long.toHexString(value);
    }
}

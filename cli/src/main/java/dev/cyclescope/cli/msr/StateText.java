package dev.cyclescope.cli.msr;

import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.registers.PmuState;
import dev.cyclescope.registers.RegisterValue;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/// Registers' values for people: in hexadecimal, and as the fields that are not 0.
final class StateText {
    private StateText() {}

    static String values(List<RegisterValue> values) {
        var table = new Table("lllll");
        for (RegisterValue value : values) {
            table.row(
                    value.register().place(),
                    (Text.hex(value.register().address()) + " " + value.name()).strip(),
                    Text.hex(value.value()),
                    fields(value),
                    String.join(", ", value.events()));
        }
        return table.toString();
    }

    private static String fields(RegisterValue register) {
        var fields = new StringJoiner(" ");
        register.fields().forEach((name, value) -> {
            if (value != 0) {
                fields.add(name + "=" + (name.equals("event") || name.equals("umask") ? Text.hex(value) : value));
            }
        });
        if (register.otherBits() != 0) {
            fields.add("other_bits=" + Text.hex(register.otherBits()));
        }
        return fields.toString();
    }

    static String states(List<PmuState> states) {
        return states.stream().map(StateText::state).collect(Collectors.joining("\n"));
    }

    private static String state(PmuState state) {
        var counters = new Table("lllllll")
                .indent(2)
                .row("counter", "state", "used by", "count", "control", "event", "fields");
        for (PmuState.Counter counter : state.counters()) {
            boolean free = counter.user() == PmuState.User.NONE;
            counters.row(
                    counter.name(),
                    (counter.running() ? "running" : free ? "off" : "frozen")
                            + (counter.overflowed() ? ", overflowed" : ""),
                    user(counter.user()),
                    Text.hex(counter.count()),
                    Text.hex(counter.control().value()),
                    counter.control().events().stream().findFirst().orElse(""),
                    fields(counter.control()));
        }
        var controls = new Table("lll").indent(2);
        state.controls().forEach(control -> controls.row(control.name(), Text.hex(control.value()), fields(control)));
        return "CPU " + state.cpu() + " (" + state.coreType() + ", version " + state.version() + ")\n" + counters
                + controls;
    }

    private static String user(PmuState.User user) {
        return switch (user) {
            case NONE -> "";
            case NMI_WATCHDOG -> "NMI watchdog";
            case PERF -> "perf";
            case CYCLESCOPE -> "cyclescope";
            case OTHER -> "another program";
        };
    }
}

package dev.cyclescope.cli.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.events.EventBits;
import dev.cyclescope.events.Events;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.events.Selector;
import java.util.List;
import java.util.StringJoiner;

/// Answers for people, and for `grep`.
record EventsText(Terminal terminal, Events events) implements EventsView {
    private static final int MOST_RELATED = 8;

    @Override
    public void list(List<NamedEvent> found) {
        if (found.isEmpty()) {
            throw new CyclescopeException("no event matches; " + events.source());
        }
        var table = new Table("lll");
        for (NamedEvent event : found) {
            boolean plain =
                    event.kind() != NamedEvent.Kind.VENDOR || event.pmu().equals("cpu");
            String description = event.description().isEmpty() ? event.terms() : event.description();
            table.row(event.name(), plain ? Text.word(event.kind()) : event.pmu(), description);
        }
        terminal.print(table.toString());
        terminal.finish();
        terminal.error(events.source());
    }

    @Override
    public void encoded(List<EventBits> answers) {
        var table = new Table("ll");
        for (EventBits bits : answers) {
            var line = new StringJoiner(" ");
            EventsView.fields(bits).forEach((name, value) -> line.add(name + "=" + value));
            table.row(bits.event().name(), line.toString());
        }
        terminal.print(table.toString());
    }

    @Override
    public void decoded(List<Selector> selectors) {
        for (Selector selector : selectors) {
            var line = new StringJoiner(" ", EventsView.register(selector.value()) + "  ", "\n");
            selector.fields()
                    .forEach((name, value) -> line.add(
                            name + "=" + (List.of("event", "umask").contains(name) ? Text.hex(value) : value)));
            if (selector.unknownBits() != 0) {
                line.add("reserved=" + Text.hex(selector.unknownBits()));
            }
            terminal.print(line + names(selector).toString());
        }
    }

    private Table names(Selector selector) {
        var table = new Table("ll").indent(2);
        selector.matches().forEach(event -> table.row(named(event), event.description()));
        if (selector.matches().isEmpty()) {
            table.row("no name", "none of " + events.cpu().orElseThrow() + "'s known events has exactly these bits");
            selector.related().stream()
                    .limit(MOST_RELATED)
                    .forEach(event -> table.row(named(event), "is near: " + event.terms()));
            if (selector.related().size() > MOST_RELATED) {
                table.row(
                        "...",
                        "and " + (selector.related().size() - MOST_RELATED) + " more; --config1 tells them apart");
            }
            selector.elsewhere()
                    .forEach((processor, names) -> names.forEach(name -> table.row(name, "on " + processor)));
        }
        return table;
    }

    private static String named(NamedEvent event) {
        return event.pmu().equals("cpu") ? event.name() : event.pmu() + "/" + event.name() + "/";
    }
}

package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.events.Modifiers;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Kernel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/// Turns names into [Event]s for the machine behind a [Kernel].
public final class EventResolver {
    private final Processor processor;

    public EventResolver(Kernel kernel) {
        this(Processor.of(kernel));
    }

    public EventResolver(Processor processor) {
        this.processor = processor;
    }

    /// Each of `lists` is one name or several, separated by commas or spaces, with braces round each group.
    public List<Event> resolveAll(List<String> lists) {
        return EventSyntax.split(lists).stream()
                .flatMap(item -> resolve(item).stream())
                .toList();
    }

    /// Those of the plain names that this processor has.
    public List<String> known(List<String> names) {
        return names.stream().filter(name -> !processor.find(name).isEmpty()).toList();
    }

    public Event resolve(String typed) {
        List<Event> events = resolveAll(List.of(typed));
        if (events.size() != 1) {
            throw new CyclescopeException("'" + typed + "' names " + events.size() + " events, where one is needed");
        }
        return events.getFirst();
    }

    private List<Event> resolve(EventSyntax.Item item) {
        String typed = item.text();
        if (Breakpoints.isOne(typed)) {
            Breakpoints.Parsed breakpoint = Breakpoints.parse(
                    typed, processor.kernel().map(Kernel::arch).orElse(Arch.X86_64));
            return List.of(ofThread(typed, breakpoint.modifiers(), item.group(), breakpoint.encoding()));
        }
        String[] slashed = typed.split("/", 3);
        if (slashed.length == 2) {
            throw new CyclescopeException("the event '" + typed + "' lacks its closing '/'");
        }
        String[] head = slashed[0].split(":", 2);
        String letters = (head.length > 1 ? head[1] : "") + (slashed.length > 1 ? ":" + slashed[2] : "");
        var terms = new UserTerms(slashed.length > 1 ? slashed[1] : "");
        List<PmuTerms> found = slashed.length > 1 ? onPmus(head[0], terms) : List.of();
        found = found.isEmpty() ? processor.find(head[0]) : found;
        if (!found.isEmpty()) {
            found.forEach(pmu -> pmu.apply(terms.forThePmu()));
            return List.of(event(terms.name(typed), terms.modifiers(typed, letters), item.group(), found));
        }
        if (head.length > 1 && !ModifierLetters.areValid(head[1]) && !head[0].contains(".")) {
            return tracepoints(item, head[0], letters.split(":", 2), terms);
        }
        throw slashed.length > 1
                ? Unknown.pmu(processor, head[0])
                : Unknown.event(processor, head[0], processor.pmus());
    }

    /// Empty if no PMU has that name.
    private List<PmuTerms> onPmus(String pattern, UserTerms terms) {
        List<PmuFormat> pmus = processor.pmus(pattern);
        Optional<String> name = pmus.isEmpty() ? Optional.empty() : terms.takeEventName(new PmuTerms(pmus.getFirst()));
        if (name.isEmpty()) {
            return pmus.stream().map(PmuTerms::new).toList();
        }
        List<PmuTerms> found = processor.find(name.get(), pmus);
        if (found.isEmpty()) {
            throw Unknown.event(processor, name.get(), pmus);
        }
        return found;
    }

    private Event event(String name, Modifiers modifiers, int group, List<PmuTerms> found) {
        PmuTerms first = found.getFirst();
        List<Event.Encoding> encodings = found.stream().map(PmuTerms::encoding).toList();
        Event.Scope scope = found.stream()
                .map(terms -> Sharing.scope(processor, terms.pmu(), terms.encoding()))
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return new Event(name, modifiers, group, scope, first.scale(), first.unit(), encodings);
    }

    /// @param rest the tracepoint's name, and its modifiers if it has any
    private List<Event> tracepoints(EventSyntax.Item item, String system, String[] rest, UserTerms terms) {
        if (!terms.forThePmu().isEmpty()) {
            throw new CyclescopeException("a tracepoint takes only the terms name, period and freq: " + item.text());
        }
        String letters = rest.length > 1 ? rest[1] : "";
        Modifiers modifiers = terms.modifiers(item.text(), letters);
        Kernel kernel = processor.kernel().orElseThrow(() -> Unknown.event(processor, item.text(), processor.pmus()));
        var events = new ArrayList<Event>();
        Tracepoints.find(kernel, system, rest[0]).forEach((name, encoding) -> {
            String shown =
                    EventSyntax.isWildcard(item.text()) ? name + (letters.isEmpty() ? "" : ":" + letters) : item.text();
            events.add(new Event(
                    terms.name(shown), modifiers, item.group(), Event.Scope.THREAD, 1, "", List.of(encoding)));
        });
        return events;
    }

    private static Event ofThread(String name, String letters, int group, Event.Encoding encoding) {
        return new Event(
                name, ModifierLetters.parse(name, letters, 0, 0), group, Event.Scope.THREAD, 1, "", List.of(encoding));
    }
}
